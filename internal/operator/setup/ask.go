package setup

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

func (d *dialogue) ask(ctx context.Context, question, defaultAnswer string) string {
	d.hasAsked = true
	fmt.Fprintf(d.out, "%s [%s]: ", question, defaultAnswer)
	return cmp.Or(d.readLine(ctx), defaultAnswer)
}

func (d *dialogue) askYesOrNo(ctx context.Context, question, defaultAnswer string) bool {
	answer := strings.ToLower(d.ask(ctx, question+" yes or no", defaultAnswer))
	return ctx.Err() == nil && (answer == "yes" || answer == "y")
}

// askHidden asks without showing what is typed.
func (d *dialogue) askHidden(ctx context.Context, question string) string {
	stty := func(setting string) {
		cmd := exec.Command("stty", setting)
		cmd.Stdin = d.terminal
		_ = cmd.Run() // it fails on a pipe, which has no echo
	}
	stty("-echo")
	defer stty("echo")
	fmt.Fprintf(d.out, "%s (not shown): ", question)
	defer fmt.Fprintln(d.out)
	return d.readLine(ctx)
}

// readLine returns "" once the input or ctx has ended. A read from a terminal cannot be
// cancelled, so if ctx ends first, the reading goroutine stays until the process exits.
func (d *dialogue) readLine(ctx context.Context) string {
	if ctx.Err() != nil {
		return ""
	}
	read := make(chan string, 1)
	go func() {
		line, _ := d.lines.ReadString('\n')
		read <- line
	}()
	select {
	case line := <-read:
		if !strings.HasSuffix(line, "\n") {
			fmt.Fprintln(d.out)
		}
		return strings.TrimSpace(line)
	case <-ctx.Done():
		return ""
	}
}
