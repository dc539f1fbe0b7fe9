from types import SimpleNamespace

from indexing.index.update import throttling


def test_a_busy_log_is_read_seldom_but_its_last_change_is_not_lost(root, monkeypatch):
    log, note = root / "server.log", root / "note.txt"
    note.write_text("short")
    with log.open("wb") as stream:
        stream.truncate(20 * throttling.BYTES_A_SECOND)
    seconds = iter(range(200))
    monkeypatch.setattr(throttling, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    pacer = throttling.Throttle()
    busy = [pacer.due({log, note}) for _ in range(100)]
    assert all(note in due for due in busy)
    assert [second for second, due in enumerate(busy) if log in due] == [0, 1, 2, 4, 8, 16, 32, 52, 72, 92]
    assert [due for _ in range(99) if (due := pacer.due(set()))] == [{log}]
    assert pacer.due({log}) == {log}
