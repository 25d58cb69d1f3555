import errno

from numba.core import caching

from fairdash.stats.runtime.compiled import kernel


def test_a_full_disk_under_the_cache_stops_nothing(monkeypatch):
    attempts = []

    def fail(*arguments):
        attempts.append(arguments)
        raise OSError(errno.ENOSPC, "No space left on device")

    def double(number):
        return 2 * number

    monkeypatch.setattr(caching.IndexDataCacheFile, "save", fail)
    assert kernel(double)(21) == 42
    assert attempts
