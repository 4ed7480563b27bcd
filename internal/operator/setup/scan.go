package setup

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
)

func newClient(app config.Lark) *lark.Client { return lark.New(lark.Config(app), zap.NewNop(), nil) }

// scan shows a QR code that asks for all that botmux needs, and waits until it is confirmed.
// It is for the given app or, if that has no id, for a new one.
func scan(ctx context.Context, app config.Lark, out io.Writer) (lark.Registration, error) {
	invitation, err := newClient(app).Invite(ctx)
	if err != nil {
		return lark.Registration{}, err
	}
	what := "the new app"
	if app.AppID != "" {
		what = "the additions to " + app.AppID
	}
	fmt.Fprintf(out, "\nScan the QR code with Feishu or Lark within %.0f minutes, and confirm %s.\nOr open:\n%s\n\n",
		invitation.Life.Minutes(), what, invitation.Link)

	var showing sync.WaitGroup
	defer showing.Wait()
	ctx, stopShowing := context.WithCancel(ctx)
	defer stopShowing()
	showing.Go(func() { showCode(ctx, invitation.Link, out) })
	return invitation.Await(ctx)
}

// showCode draws the code, and draws it again whenever a change of the window changes it, until ctx ends.
func showCode(ctx context.Context, link string, out io.Writer) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	shown := qrScreen(link, windowOf(out))
	fmt.Fprint(out, shown)
	for {
		select {
		case <-ctx.Done():
			fmt.Fprint(out, "\n\n")
			return
		case <-resized:
		}
		if screen := qrScreen(link, windowOf(out)); screen != shown {
			shown = screen
			fmt.Fprint(out, "\n\n", shown)
		}
	}
}

func windowOf(out io.Writer) window {
	file, isFile := out.(*os.File)
	if !isFile {
		return window{}
	}
	size, _ := terminalSize(file)
	return size
}

func terminalSize(file *os.File) (w window, isTerminal bool) {
	size, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return window{}, false
	}
	return window{rows: int(size.Row), columns: int(size.Col)}, true
}
