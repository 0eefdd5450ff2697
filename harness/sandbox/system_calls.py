"""The system calls that confined code may make, with their numbers on x86-64 and on AArch64."""

# fmt: off
HARMLESS: dict[str, tuple[int, int | None]] = {
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67),
    "pwrite64": (18, 68), "lseek": (8, 62), "close": (3, 57), "open": (2, None), "openat": (257, 56),
    "creat": (85, None), "stat": (4, None), "fstat": (5, 80), "lstat": (6, None), "newfstatat": (262, 79),
    "statx": (332, 291), "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439),
    "readlink": (89, None), "readlinkat": (267, 78), "getdents64": (217, 61), "getcwd": (79, 17), "chdir": (80, 49),
    "fchdir": (81, 50), "mkdir": (83, None), "mkdirat": (258, 34), "rmdir": (84, None), "unlink": (87, None),
    "unlinkat": (263, 35), "rename": (82, None), "renameat": (264, 38), "ftruncate": (77, 46), "fsync": (74, 82),
    "fdatasync": (75, 83), "umask": (95, 166), "dup": (32, 23), "dup2": (33, None), "dup3": (292, 24),
    "pipe": (22, None), "pipe2": (293, 59), "poll": (7, None), "ppoll": (271, 73), "select": (23, None),
    "pselect6": (270, 72), "brk": (12, 214), "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216),
    "mprotect": (10, 226), "madvise": (28, 233), "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139), "rt_sigsuspend": (130, 133), "sigaltstack": (131, 132),
    "restart_syscall": (219, 128), "pause": (34, None), "alarm": (37, None), "setitimer": (38, 103),
    "getitimer": (36, 102), "nanosleep": (35, 101), "clock_nanosleep": (230, 115), "clock_gettime": (228, 113),
    "clock_getres": (229, 114), "gettimeofday": (96, 169), "time": (201, None), "times": (100, 153),
    "getrusage": (98, 165), "getrlimit": (97, 163), "sysinfo": (99, 179), "uname": (63, 160),
    "getrandom": (318, 278), "getpid": (39, 172), "getppid": (110, 173), "gettid": (186, 178), "getuid": (102, 174),
    "geteuid": (107, 175), "getgid": (104, 176), "getegid": (108, 177), "getpgrp": (111, None),
    "sched_yield": (24, 124), "sched_getaffinity": (204, 123), "futex": (202, 98), "set_tid_address": (218, 96),
    "set_robust_list": (273, 99), "rseq": (334, 293), "arch_prctl": (158, None), "execve": (59, 221),
    "execveat": (322, 281), "exit": (60, 93), "exit_group": (231, 94),
}
# A compiler starts its stages, and marks its output as a program.
FOR_COMPILERS: dict[str, tuple[int, int | None]] = {
    "fork": (57, None), "vfork": (58, None), "clone": (56, 220), "wait4": (61, 260), "waitid": (247, 95),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "setrlimit": (160, 164),
}
# Allowed only with certain arguments.
GUARDED: dict[str, tuple[int, int | None]] = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "prlimit64": (302, 261), "fcntl": (72, 25),
    "ioctl": (16, 29),
}

# The allowed calls that reach a file by its name. For each name: its use, and the arguments that hold the descriptor
# of its folder and the name itself. The flags of OPEN follow the name.
OPEN, CHANGE, RUN = "open", "change", "run"
NAMING_FILES: dict[str, list[tuple[str, int | None, int]]] = {
    "open": [(OPEN, None, 0)], "openat": [(OPEN, 0, 1)], "execve": [(RUN, None, 0)], "execveat": [(RUN, 0, 1)],
    "creat": [(CHANGE, None, 0)], "mkdir": [(CHANGE, None, 0)], "mkdirat": [(CHANGE, 0, 1)],
    "rmdir": [(CHANGE, None, 0)], "unlink": [(CHANGE, None, 0)], "unlinkat": [(CHANGE, 0, 1)],
    "rename": [(CHANGE, None, 0), (CHANGE, None, 1)], "renameat": [(CHANGE, 0, 1), (CHANGE, 2, 3)],
    "chmod": [(CHANGE, None, 0)], "fchmodat": [(CHANGE, 0, 1)],
}
# fmt: on
