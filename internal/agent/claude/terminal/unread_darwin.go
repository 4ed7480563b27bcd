package terminal

// countUnread is FIONREAD, the ioctl that counts the bytes which wait to be read from a terminal.
const countUnread = 0x4004667f
