package terminal

import (
	"context"
	"time"
)

const (
	// keyTimeout limits a series of key presses with the waits between them, such as one answer to a dialog.
	keyTimeout = 6 * time.Second
	// lookPause is the pause between two looks at a screen that is expected to change.
	lookPause = 15 * time.Millisecond
)

// await looks at the screen until it is as wanted, or until a look fails, as it does once ctx has ended.
func (t Terminal) await(ctx context.Context, isWanted func(Screen) bool) (Screen, error) {
	for {
		screen, err := t.Look(ctx)
		if err != nil || isWanted(screen) {
			return screen, err
		}
		time.Sleep(lookPause)
	}
}

// awaitBox waits for a screen that is up to date, has the input box, and is as wanted.
func (t Terminal) awaitBox(ctx context.Context, isWanted func(Screen) bool) (Screen, error) {
	return t.await(ctx, func(s Screen) bool { return s.HasBox && !s.IsBehind && isWanted(s) })
}

// awaitRead waits until Claude has read all its input.
func (t Terminal) awaitRead(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	_, err := t.await(ctx, func(s Screen) bool { return !s.IsBehind })
	return err
}
