//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// frontAddress is where the hosts find the front. It exists only in the run's own namespaces.
const frontAddress = "10.77.0.1"

// enterOwnNetwork starts this program again in a network namespace that leads nowhere, unless it is in that already.
func enterOwnNetwork() error {
	const marker = "BOTMUX_CHAOS_HAS_OWN_NETWORK"
	if os.Getenv(marker) != "" {
		return ip("link set lo up", "address add "+frontAddress+"/32 dev lo")
	}
	unshare, lookErr := exec.LookPath("unshare")
	self, selfErr := os.Executable()
	if err := errors.Join(lookErr, selfErr); err != nil {
		return err
	}
	argv := append([]string{unshare, "--user", "--map-root-user", "--net", self}, os.Args[1:]...)
	return syscall.Exec(unshare, argv, append(os.Environ(), marker+"=1"))
}

// network is a host's own namespace, with a cable to the front's. A thread lives in it, and does the work that has to be done there.
type network struct {
	cable string
	work  chan func()
}

func newNetwork(number int) (*network, error) {
	n := &network{cable: fmt.Sprint("cable", number), work: make(chan func())}
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with this goroutine
		for work := range n.work {
			work()
		}
	}()
	var thread int
	err := n.do(func() error {
		thread = unix.Gettid()
		return unix.Unshare(unix.CLONE_NEWNET)
	})
	if err != nil {
		return n, err
	}
	subnet := fmt.Sprint("10.77.", number+1)
	err = ip(fmt.Sprintf("link add %s type veth peer name eth0 netns %d", n.cable, thread), "address add "+subnet+".1/24 dev "+n.cable, "link set "+n.cable+" up")
	if err != nil {
		return n, err
	}
	return n, n.do(func() error {
		return ip("link set lo up", "address add "+subnet+".2/24 dev eth0", "link set eth0 up", "route add "+frontAddress+" via "+subnet+".1")
	})
}

func (n *network) do(work func() error) error {
	result := make(chan error)
	n.work <- func() { result <- work() }
	return <-result
}

// unplug has every packet vanish, with no word to either end.
func (n *network) unplug() error { return ip("link set " + n.cable + " down") }
func (n *network) plugIn() error { return ip("link set " + n.cable + " up") }

func (n *network) close() error {
	defer close(n.work)
	return ip("link delete " + n.cable)
}

func ip(commands ...string) error {
	for _, command := range commands {
		if out, err := exec.Command("ip", strings.Fields(command)...).CombinedOutput(); err != nil {
			return fmt.Errorf("ip %s: %w: %s", command, err, out)
		}
	}
	return nil
}
