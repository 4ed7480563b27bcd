package control

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
)

const (
	socketName = "control.sock"
	// maxSocketPath is about what a socket's address can hold.
	maxSocketPath = 100
)

// Listen opens the socket. The caller holds the state directory's lock, so a socket that is there already is stale.
func Listen(stateDir string) (*net.UnixListener, error) {
	path := filepath.Join(stateDir, socketName)
	if err := os.RemoveAll(path); err != nil {
		return nil, err
	}
	var listener *net.UnixListener
	err := withAddress(stateDir, func(address string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: address})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open the local socket: %w", err)
	}
	return listener, os.Chmod(path, 0o600)
}

// withAddress calls use with an address of the state directory's socket.
// If its path is too long, the address leads through a temporary link.
func withAddress(stateDir string, use func(address string) error) error {
	if path := filepath.Join(stateDir, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	short, err := os.MkdirTemp("/tmp", "botmux")
	if err != nil {
		return err
	}
	link := filepath.Join(short, "state")
	err = os.Symlink(stateDir, link)
	if err == nil {
		err = use(filepath.Join(link, socketName))
	}
	return errors.Join(err, os.RemoveAll(short))
}

// CallerOf asks the kernel for the pid at the other end of a request's connection.
func CallerOf(r *http.Request) (pid int, err error) {
	return peerOf(r.Context().Value(connKey{}).(net.Conn))
}

func peerOf(conn net.Conn) (pid int, err error) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(fd uintptr) { pid, err = peerPID(int(fd)) })
	return pid, errors.Join(controlErr, err)
}
