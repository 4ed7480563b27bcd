package terminal

import "golang.org/x/sys/unix"

// countUnread is the ioctl that counts the bytes which wait to be read from a terminal.
const countUnread = unix.TIOCINQ
