/* It prints all that it has inherited, and then "ready". With an argument it goes on to print each
   signal that it gets. Most signals it survives; the argument can change that. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ;

static void print_lines(const char* path, const char* starts) {
  char line[512];
  FILE* file = fopen(path, "r");
  while (fgets(line, sizeof line, file) != NULL) {
    char key[512] = " ";
    strncat(key, line, strcspn(line, ":") + 1);
    if (starts == NULL || strstr(starts, key) != NULL) fputs(line, stdout);
  }
  fclose(file);
}

static void print_inheritance(void) {
  for (char** entry = environ; *entry != NULL; ++entry) printf("variable %s\n", *entry);
  for (int fd = 0; fd < 256; ++fd) {
    struct stat file;
    if (fstat(fd, &file) != 0) continue;
    printf("file %d type %o flags %o terminal %d\n", fd, file.st_mode & S_IFMT, fcntl(fd, F_GETFL),
           isatty(fd));
  }
  print_lines("/proc/self/status", " Umask: SigPnd: ShdPnd: SigBlk: SigIgn: Cpus_allowed:");
  print_lines("/proc/self/limits", NULL);
  printf("foreground %d, children %d, nice %d\n", tcgetpgrp(1) == getpgrp(),
         waitpid(-1, NULL, WNOHANG) >= 0, nice(0));
}

int main(int count, char** words) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  print_inheritance();
  const char* mode = count > 1 ? words[1] : "";
  sigset_t awaited;
  sigfillset(&awaited);
  if (strcmp(mode, "default") == 0) {
    sigdelset(&awaited, SIGTSTP);
    sigdelset(&awaited, SIGINT);
  }
  sigprocmask(SIG_SETMASK, &awaited, NULL);
  if (strcmp(mode, "own-group") == 0) setpgid(0, 0);
  puts("ready");
  /* The highest signal comes last of those that are pending, and ends it. */
  while (count > 1) {
    const int signal = sigwaitinfo(&awaited, NULL);
    if (signal == SIGRTMAX) break;
    if (signal > 0) printf("signal %d\n", signal);
  }
  return 7;
}
