"""A content-addressed cache on disk, shared by all of a user's kernels and commands.

An entry is a byte string, identified by a kind and a key. A key is a `compute_digest` of all the inputs that
determine the entry, so entries are never invalidated, only evicted. `driver.cache_entries` lists the kinds.

    ROOT/entries/KIND/KEY   the entries, evicted in least recently used order
    ROOT/locks/             locks that keep two processes from building the same entry
    ROOT/library/           Go's library source, and the default module
    ROOT/output/            logs of truncated cell output

Modules, in reading order
    store         `Store`: reads, writes, locks and evicts entries
    entries       an entry's file format, with its checksum
    permissions   verifies a cache that other users could write to
    __main__      the process that evicts entries
"""

lazy from .store import Store, compute_digest

__all__ = ["Store", "compute_digest"]
