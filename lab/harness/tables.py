"""Input for the scenarios: folders of tab-separated rows, the same for the same seed."""

import gzip
import random
from collections.abc import Container, Sequence

from . import hdfs

ROW_BYTES = 101
_KEYS = 20_000


def rows(count: int, seed: int, hot_share: float = 0, kind: str = "page") -> bytes:
    """Rows of a user, a kind of event and a payload. One user has `hot_share` of them."""
    rng = random.Random(seed)

    def user() -> int:
        return 0 if rng.random() < hot_share else rng.randrange(1, _KEYS)

    return "".join(f"u{user():05}\t{kind}\t{rng.getrandbits(352):088x}\n" for _ in range(count)).encode()


def equal_files(files: int, rows_each: int, seed: int, hot_share: float = 0) -> list[bytes]:
    return [rows(rows_each, seed + index, hot_share) for index in range(files)]


def write_table(name: str, files: Sequence[bytes], gzipped: Container[int] = ()) -> str:
    """Replaces /data/NAME and returns that path. `gzipped` holds the indexes of the files to compress."""
    folder = f"/data/{name}"
    hdfs.make_empty_dir(folder)
    for index, data in enumerate(files):
        if index in gzipped:
            hdfs.write(f"{folder}/part-{index:05}.gz", gzip.compress(data, compresslevel=1))
        else:
            hdfs.write(f"{folder}/part-{index:05}", data)
    return folder
