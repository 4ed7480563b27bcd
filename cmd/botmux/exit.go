package main

import (
	"errors"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/service"
	"github.com/botmux/botmux/internal/store"
)

// exitError is an error with an exit status of its own.
type exitError struct {
	status int
	error
}

func exitStatusFor(err error) int {
	if withStatus, hasOwn := errors.AsType[exitError](err); hasOwn {
		return withStatus.status
	}
	if needsOperator(err) {
		return service.ExitConfig
	}
	return 1
}

// needsOperator reports whether an error stays until a person acts.
func needsOperator(err error) bool {
	for _, lasting := range []error{
		config.ErrInvalid, tmux.ErrUnusable, fleet.ErrKeys,
		store.ErrLocked, store.ErrNewer, store.ErrDamaged,
		convstream.ErrCorrupt, convstream.ErrFormatVersion,
	} {
		if errors.Is(err, lasting) {
			return true
		}
	}
	if refusal, isFromFront := errors.AsType[*fleet.Refusal](err); isFromFront {
		return refusal.EndsMembership()
	}
	refusal, ok := errors.AsType[*lark.Error](err)
	return ok && refusal.Class == lark.Parked
}
