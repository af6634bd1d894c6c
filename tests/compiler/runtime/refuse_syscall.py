"""Run a command under a seccomp filter that makes one system call fail with EPERM.

    python refuse_syscall.py NUMBER ARGUMENT_INDEX MASK VALUE COMMAND...

The call fails if `argument & MASK == VALUE`, for the argument's low 32 bits. NUMBER is for x86-64.
"""

import ctypes
import errno
import os
import struct
import sys

PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
BPF_LOAD, BPF_AND, BPF_JUMP_IF_EQUAL, BPF_RETURN = 0x20, 0x54, 0x15, 0x06
SECCOMP_RET_ERRNO, SECCOMP_RET_ALLOW = 0x50000, 0x7FFF0000
ARGUMENTS_OFFSET = 16  # in struct seccomp_data


def install_filter(number, argument_index, mask, value):
    instructions = [
        (BPF_LOAD, 0, 0, 0),
        (BPF_JUMP_IF_EQUAL, 0, 4, number),
        (BPF_LOAD, 0, 0, ARGUMENTS_OFFSET + 8 * argument_index),
        (BPF_AND, 0, 0, mask),
        (BPF_JUMP_IF_EQUAL, 0, 1, value),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ERRNO | errno.EPERM),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *fields) for fields in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    one, zero = ctypes.c_ulong(1), ctypes.c_ulong(0)
    if libc.prctl(PR_SET_NO_NEW_PRIVS, one, zero, zero, zero) or libc.prctl(
        PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), program
    ):
        raise OSError(ctypes.get_errno(), "cannot install the seccomp filter")


if __name__ == "__main__":
    install_filter(*map(int, sys.argv[1:5]))
    os.execv(sys.argv[5], sys.argv[5:])
