package terminal

import "golang.org/x/sys/unix"

// flow says whether bytes are held up on their way through a terminal device.
type flow struct {
	// hasUnreadInput says that bytes wait for the terminal's program to read them.
	hasUnreadInput bool
	// isOutputBlocked says that the program would have to wait if it wrote now.
	isOutputBlocked bool
}

// flowOf asks a terminal device. What the device does not tell counts as not held up.
func flowOf(tty string) flow {
	device, err := unix.Open(tty, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return flow{} // a probe still keeps anything from being typed twice
	}
	defer unix.Close(device) //nolint:errcheck // nothing was written

	unread, readErr := unix.IoctlGetInt(device, countUnread)
	const noWait = 0
	writable, pollErr := unix.Poll([]unix.PollFd{{Fd: int32(device), Events: unix.POLLOUT}}, noWait)
	return flow{
		hasUnreadInput:  readErr == nil && unread > 0,
		isOutputBlocked: pollErr == nil && writable == 0,
	}
}
