"""A background job's process."""

import psutil

from indexing.processes.background import Child


def test_a_child_that_ends_before_it_has_its_task_leaves_no_process():
    others = set(psutil.Process().children())
    child = Child("no_such_module")
    assert child.run(bytes(4 * 1024**2))  # More than a pipe holds, so that sending it fails.
    assert set(psutil.Process().children()) <= others
