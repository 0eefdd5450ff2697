/* Starts a confined program for spawner.py, which loads this as a library. It takes the steps that Layers lists, after
   vfork: copying an interpreter costs more than a whole game.

   Until execve the child runs in the launcher's memory, so each step must be a bare system call. The C library's
   setuid is one, since the launcher has no threads. */

#include <errno.h>
#include <unistd.h>

/* The same as _Step in spawner.py. */
struct step {
    int (*function)(long, ...);
    long arguments[5], must_give;
    int *result_to;
};

struct failure {
    int step, error;
};

/* The last step is execve, which returns only if it fails. */
__attribute__((noinline)) static void take(const struct step *steps, volatile struct failure *failure) {
    for (const struct step *step = steps;; step++) {
        const long *with = step->arguments;
        int result = step->function(with[0], with[1], with[2], with[3], with[4]);
        if (result < 0 || (step->must_give && result != step->must_give)) {
            failure->step = step - steps;
            failure->error = result < 0 ? errno : ESRCH;
            _exit(1);
        }
        if (step->result_to)
            *step->result_to = result;
    }
}

/* Returns the child's id once it has become the program or given up, or -1 with errno set. */
int spawn(const struct step *steps, struct failure *failure) {
    pid_t child;
    failure->error = 0;
    if ((child = vfork()) == 0)
        take(steps, failure);
    return child;
}
