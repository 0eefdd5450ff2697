/* Starts a confined program for launcher.py, which loads this as a library. It takes the steps of Layers.enter and of
   the launcher's own fork, in the same order, but after vfork: copying an interpreter costs more than a whole game.

   Until execve the child runs in the launcher's memory, so it makes only system calls. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { DESCRIPTORS = 5, NONE = -1 };
/* Older headers lack these. */
enum { LANDLOCK_RESTRICT_SELF = 446, MODE_FILTER = 2 };

struct filter_step {
    uint16_t code;
    uint8_t skip_if_true, skip_if_false;
    uint32_t value;
};

/* The same as _Request in spawner.py. */
struct request {
    const char *folder;
    char **command, **environment;
    long descriptors[DESCRIPTORS];
    long user, ruleset, cpu_microseconds;
    /* Pairs of a resource and its limit. */
    long *limits, limit_count;
    /* The child writes its id over each value that is `own_pid`. */
    struct filter_step *filter;
    long filter_steps, own_pid;
    /* Set by a child that gives up. */
    const char *volatile failed_call;
    volatile long error;
};

static void give_up(struct request *request, const char *call) {
    request->error = errno;
    request->failed_call = call;
    _exit(1);
}

#define MUST(call, ...) (call(__VA_ARGS__) < 0 ? give_up(request, #call) : (void)0)
#define MUST_ASK_KERNEL(call, ...) (syscall(SYS_##call, __VA_ARGS__) < 0 ? give_up(request, #call) : (void)0)

/* The C library's own setuid would also change any other thread of the launcher. */
static void become_user(struct request *request) {
    MUST(chown, ".", request->user, request->user);
    MUST_ASK_KERNEL(setgroups, 0L, 0L);
    MUST_ASK_KERNEL(setgid, request->user);
    MUST_ASK_KERNEL(setuid, request->user);
}

static void limit_resources(struct request *request) {
    struct itimerval timer = {{0, 0}, {request->cpu_microseconds / 1000000, request->cpu_microseconds % 1000000}};
    if (request->cpu_microseconds)
        MUST(setitimer, ITIMER_PROF, &timer, 0);
    for (long i = 0; i < request->limit_count; i++) {
        struct rlimit limit = {request->limits[2 * i + 1], request->limits[2 * i + 1]};
        MUST(setrlimit, request->limits[2 * i], &limit);
    }
}

static void filter_calls(struct request *request) {
    struct {
        unsigned short length;
        struct filter_step *steps;
    } program = {request->filter_steps, request->filter};
    for (long i = 0; i < request->filter_steps; i++)
        if (request->filter[i].value == request->own_pid)
            request->filter[i].value = syscall(SYS_getpid);
    MUST(prctl, PR_SET_SECCOMP, (long)MODE_FILTER, &program, 0L, 0L);
}

static void number_descriptors(struct request *request) {
    int out_of_the_way[DESCRIPTORS];
    for (int i = 0; i < DESCRIPTORS; i++)
        if ((out_of_the_way[i] = fcntl(request->descriptors[i], F_DUPFD_CLOEXEC, DESCRIPTORS)) < 0)
            give_up(request, "fcntl");
    for (int i = 0; i < DESCRIPTORS; i++)
        MUST(dup2, out_of_the_way[i], i);
}

__attribute__((noinline)) static void run_child(struct request *request, pid_t launcher) {
    if (setsid() < 0)
        give_up(request, "setsid");
    MUST(chdir, request->folder);
    umask(077);
    if (request->user != NONE)
        become_user(request);
    limit_resources(request);
    MUST(prctl, PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L);
    if (getppid() != launcher)
        _exit(1);
    MUST(prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    if (request->ruleset != NONE && syscall(LANDLOCK_RESTRICT_SELF, request->ruleset, 0L) < 0)
        give_up(request, "landlock_restrict_self");
    if (request->filter_steps)
        filter_calls(request);
    number_descriptors(request);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execve(request->command[0], request->command, request->environment);
    give_up(request, "execve");
}

/* Returns the child's id once it has become the program or given up, or -1 with errno set. */
int spawn(struct request *request) {
    pid_t launcher = getpid(), child = vfork();
    if (child == 0)
        run_child(request, launcher);
    return child;
}
