from tests.support.model import model_download_fails_at_once  # noqa: F401
