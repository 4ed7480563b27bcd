// Package workspace deals with the directory where a conversation works: finding it,
// giving it a git worktree, and reading from it what is to be shown in the chat.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/botmux/botmux/internal/chat"
)

// TroubleOf sorts an error of this package into those that the chat has words for.
func TroubleOf(err error) chat.Trouble {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, ErrOutside):
		return chat.TroubleOutside
	case errors.Is(err, ErrPrivate):
		return chat.TroublePrivate
	case errors.Is(err, ErrNotSendable):
		return chat.TroubleNotSendable
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return chat.TroubleMissing
	case errors.Is(err, ErrNotRepository):
		return chat.TroubleNoRepository
	case errors.Is(err, ErrTooMuchOutput), errors.Is(err, context.DeadlineExceeded):
		return chat.TroubleTooLarge
	case errors.Is(err, ErrUnsavedWork):
		return chat.TroubleUnsavedWork
	case errors.Is(err, ErrUnmergedWork):
		return chat.TroubleUnmergedWork
	}
	return chat.TroubleOther
}
