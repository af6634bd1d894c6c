"""The step from LLVM IR to a linkable object, for packages, programs and cells."""

from collections.abc import Callable, Iterable, Sequence

from ...abi.data import Datum
from ...cache import Store, compute_digest
from ...link.format import LinkObject
from ...link.objects import build_object
from ...llvm.request import Request
from ..cache_entries import MACHINE_CODE
from ..timings import Timings
from ..versions import get_machine_code_version

type RequestCompiler = Callable[[Iterable[Request]], list[bytes]]  # returns an ELF file for each request


def compile_object(
    name: str,
    requests: Iterable[Request],
    data: Sequence[Datum],
    timings: Timings,
    compile_requests: RequestCompiler,
    store: Store | None,
    *,
    extra_elfs: Sequence[bytes] = (),
    replaceable: bool = False,
    provisional: bool = False,
) -> LinkObject:
    """Compile `requests` to machine code, and combine it with `extra_elfs` and `data` into the object `name`.

    LLVM's output is cached in `store`, if there is one. `data` is read last, so `requests` may be a generator
    that appends to it. See `build_object` for `replaceable` and `provisional`.
    """
    with timings.measure_stage("llvm"):
        if store:
            elfs = [_compile_cached(request, compile_requests, store) for request in requests]
        else:
            elfs = compile_requests(requests)
    with timings.measure_stage("link" if replaceable else "object"):  # for a cell it counts as linking
        return build_object(name, [*elfs, *extra_elfs], data, replaceable, provisional)


def _compile_cached(request: Request, compile_requests: RequestCompiler, store: Store) -> bytes:
    """Return the ELF file for `request`. The key hashes the IR's text, so unchanged IR skips LLVM."""
    key = compute_digest(get_machine_code_version(), str(request.level), repr(request.settings), request.ir)
    return store.get_or_build(MACHINE_CODE, key, lambda: compile_requests([request])[0])
