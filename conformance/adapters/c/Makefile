CFLAGS ?= -O2 -Wall -Wextra

backend: main.c ops.c tensor.c json.c ops.h tensor.h json.h
	$(CC) -std=c11 -D_POSIX_C_SOURCE=200809L $(CFLAGS) -o $@ $(filter %.c,$^)
