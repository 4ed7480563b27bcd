package terminal

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func openPseudoTerminal(t *testing.T) *os.File {
	t.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { master.Close() })
	number, numberErr := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	unlockErr := unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0)
	tty, openErr := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err := errors.Join(numberErr, unlockErr, openErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tty.Close() })
	return tty
}

func TestATerminalTellsWhetherItsOutputIsBlocked(t *testing.T) {
	tty := openPseudoTerminal(t)
	for _, step := range []struct {
		action int
		want   flow
	}{
		{unix.TCOOFF, flow{isOutputBlocked: true}},
		{unix.TCOON, flow{}},
	} {
		if err := unix.IoctlSetInt(int(tty.Fd()), unix.TCXONC, step.action); err != nil {
			t.Fatal(err)
		}
		if got := flowOf(tty.Name()); got != step.want {
			t.Errorf("the flow is %+v, want %+v", got, step.want)
		}
	}
}
