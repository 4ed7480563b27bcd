package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/botmux/botmux/internal/config"
)

const heading = "# Written by botmux setup. docs/configuration.md explains these keys, and the others.\n\n"

// file has the keys that setup writes.
type file struct {
	StateDir string `toml:"state_dir,omitempty"`
	Language string `toml:"language"`
	Lark     struct {
		AppID     string `toml:"app_id"`
		AppSecret string `toml:"app_secret,omitempty"`
		Domain    string `toml:"domain,omitempty"`
	} `toml:"lark"`
	Access struct {
		Owners []string `toml:"owners"`
		Users  []string `toml:"users"`
		Chats  []string `toml:"chats"`
	} `toml:"access"`
	Claude struct {
		Command string `toml:"command"`
		Workdir string `toml:"workdir"`
	} `toml:"claude"`
}

// draft writes the answers so far to a new 0600 file beside the real one.
func (d *dialogue) draft() (name string, err error) {
	f := file{StateDir: d.stateDir, Language: d.Language}
	f.Lark.AppID, f.Lark.Domain = d.AppID, d.Domain
	if !d.secretInEnv {
		f.Lark.AppSecret = d.AppSecret
	}
	f.Access.Owners, f.Access.Users, f.Access.Chats = append([]string{}, strings.Fields(d.Owner)...), []string{}, []string{}
	f.Claude.Command, f.Claude.Workdir = d.Claude, d.Workdir

	if err := os.MkdirAll(filepath.Dir(d.path), 0o700); err != nil {
		return "", fmt.Errorf("%w: name another file with --config", err)
	}
	out, err := os.CreateTemp(filepath.Dir(d.path), ".draft")
	if err != nil {
		return "", fmt.Errorf("%w: name another file with --config", err)
	}
	_, err = out.WriteString(heading)
	encoder := toml.NewEncoder(out)
	encoder.Indent = ""
	if err := errors.Join(err, encoder.Encode(f), out.Sync(), out.Close()); err != nil {
		return "", errors.Join(err, os.Remove(out.Name()))
	}
	return out.Name(), nil
}

// rehearse has the daemon's own code read and check the answers, with stand-ins for what Lark is yet to give.
func (d *dialogue) rehearse() error {
	name, err := d.draft()
	if err != nil {
		return err
	}
	cfg, err := config.Load(name)
	if err := errors.Join(err, os.Remove(name)); err != nil {
		return err
	}
	d.AppID, d.Domain, d.Language = cfg.Lark.AppID, cfg.Lark.Domain, cfg.Language

	// A bot that is set up again keeps its state, and a further bot gets its own.
	d.stateDir = cfg.StateDir
	if old, err := config.Load(d.path); err == nil {
		d.stateDir = old.StateDir
	} else if base := filepath.Base(d.path); base != "config.toml" {
		d.stateDir += "-" + strings.TrimSuffix(base, ".toml")
	}

	cfg.Path, cfg.Lark.AppID, cfg.Lark.AppSecret, cfg.Access.Owners = d.path, "cli_", "later", []string{cmp.Or(d.Owner, "ou_")}
	if err := cfg.Check(); err != nil {
		return fmt.Errorf("%w\nNothing was written; `botmux setup --help` has the flags for these keys", err)
	}
	return nil
}

func (d *dialogue) save() error {
	name, err := d.draft()
	if err != nil {
		return err
	}
	if err := os.Rename(name, d.path); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
