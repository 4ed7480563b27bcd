// Guest is the test that runs inside the machine which ../main.go boots, as root, at every boot.
// It plays an operator who reaches the bot's account only by sudo, on a machine with no polkit.
// The simulated Lark and the scripted model are in this process, on the guest's loopback.
package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A step is one thing that is shown. Each goes on from where the one before it has left the machine.
type step struct {
	shows string
	run   func(*world)
}

var (
	firstBoot = []step{
		{"the package installs, with its man page", installPackage},
		{"a system account that is reached only by sudo runs the service", runAsSystemAccount},
		{"the package's own unit fails once, and doctor and status say why", enablePackagedUnit},
		{"the installer mends that, and doctor is content", installService},
		{"a restart in mid-turn keeps Claude, and the answer comes once", restartInMidTurn},
		{"a reload with a bad file fails, and the journal's warnings say why", reloadBadFile},
		{"the watchdog replaces a frozen daemon, and the answer comes once", freezeDaemon},
		{"an upgrade shows in status and doctor until the restart", upgradePackage},
		{"the manual's commands back up and restore", backUpAndRestore},
		{"one conversation is idle and one in mid-turn as the machine reboots", prepareReboot},
	}
	secondBoot = []step{
		{"it starts with no login, and only the lost turn is told", checkReboot},
		{"doctor sees a tmux server outside its unit, and uninstall ends it", endStrayServer},
		{"a package that is removed under its units leaves no restart loop", removePackage},
	}
)

const (
	// reportPort is the serial port that the host reads.
	reportPort = "/dev/ttyS1"
	// rebootNote exists from the end of the first boot. It has the id of the message that was running then.
	rebootNote = "/var/lib/reboot-note"
	// patience bounds each wait for a condition.
	patience = 5 * time.Minute
)

var report io.Writer

func main() {
	port, err := os.OpenFile(reportPort, os.O_WRONLY, 0)
	if err != nil {
		fmt.Fprintln(os.Stderr, "This runs only in the machine that `make systemd-test` boots:", err)
		os.Exit(1)
	}
	report = port
	if _, err := os.Stat(rebootNote); errors.Is(err, fs.ErrNotExist) {
		runSteps(newWorld(), firstBoot)
		shutDown("reboot")
	}
	runSteps(newWorldAfterReboot(), secondBoot)
	fmt.Fprintln(report, "PASS")
	shutDown("poweroff")
}

func runSteps(w *world, steps []step) {
	for _, s := range steps {
		s.run(w)
		fmt.Fprintln(report, "ok   ", s.shows)
	}
}

// shutDown does not return. The simulated Lark and the model go on until systemd ends this process.
func shutDown(how string) {
	if out, err := exec.Command("systemctl", how).CombinedOutput(); err != nil {
		fmt.Fprintf(report, "systemctl %s: %v\n%s", how, err, out)
	}
	select {}
}

// fail ends the test, with the end of the journal.
func fail(format string, args ...any) {
	journal, _ := exec.Command("journalctl", "--lines=60", "--identifier=botmux", "--identifier=systemd").CombinedOutput() // if it fails, it says why
	fmt.Fprintf(report, "%s\nFAIL  %s\n", journal, fmt.Sprintf(format, args...))
	shutDown("poweroff")
}

func check(err error) {
	if err != nil {
		fail("%v", err)
	}
}

func wait(what string, holds func() bool) {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			fail("waited in vain for %s", what)
		}
	}
}

func wantWords(text string, words ...string) {
	for _, word := range words {
		if !strings.Contains(text, word) {
			fail("%q is not in:\n%s", word, text)
		}
	}
}

func wantEqual[T comparable](what string, got, want T) {
	if got != want {
		fail("%s is %v, want %v", what, got, want)
	}
}
