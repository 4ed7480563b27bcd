package fleet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
)

// CheckFront fails if a front, as it is set up now, would cut off a machine that has joined it, or be taken for one.
func CheckFront(cfg config.Config, rows store.FleetReader) error {
	members, err := rows.Members()
	if len(members) == 0 {
		return err
	}
	const remove = "take each out with `botmux fleet remove`"
	joined := NamesInUse(cfg.Fleet, members)[1:]
	keysFile := filepath.Join(cfg.FleetDir(), KeysFile)
	_, keysErr := os.Stat(keysFile)
	switch {
	case !cfg.Fleet.HasHosts():
		return fmt.Errorf("%w in %s: [fleet] is off, but these machines have joined: %s. Set fleet.listen or fleet.url again, or %s",
			config.ErrInvalid, cfg.Path, joined, remove)
	case joined.has(cfg.Fleet.Name):
		return fmt.Errorf("%w in %s: a machine that has joined is called %s too: set fleet.name to another",
			config.ErrInvalid, cfg.Path, cfg.Fleet.Name)
	case errors.Is(keysErr, fs.ErrNotExist):
		return fmt.Errorf("%w: %s is missing, and these machines know the front by it: %s. Restore it from a backup, or %s and have it join again",
			ErrKeys, keysFile, joined, remove)
	}
	return nil
}
