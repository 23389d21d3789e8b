// Command diag explains why a MapReduce, Hive or Spark job on YARN was slow, failed or wrong.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"diag/internal/mask"
	"diag/internal/report"
)

// Exit statuses.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitFinding = 3
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// exitError ends the program with a status, after its message if it has one.
type exitError struct {
	status int
	error
}

func usageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := app.rootCommand()
	root.SetArgs(args)

	// Reading a file takes no context, so Ctrl-C does not wait for the command.
	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		if app.daemon.Load() {
			err = <-done
		}
	}

	exit, ok := errors.AsType[exitError](err)
	switch {
	case ctx.Err() != nil && !app.daemon.Load():
		exit = exitError{exitFailed, errors.New("interrupted")}
	case err == nil:
		return 0
	case !ok && app.started:
		exit = exitError{exitFailed, err}
	case !ok: // cobra refused the command line
		exit = exitError{exitUsage, fmt.Errorf("%w\nSee `diag --help`", err)}
	}

	if exit.error != nil {
		app.say("%v", exit.error)
	}
	return exit.status
}

// say writes a message for the user, apart from the result.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, "diag:", report.Plain(mask.Secrets(fmt.Sprintf(format, args...))))
}
