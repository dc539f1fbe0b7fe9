from tests.support.providers import mocks  # noqa: F401
