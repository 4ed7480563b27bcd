package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/botmux/botmux/deploy"
)

var (
	validStem = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
	// instanceName matches the part by which botmux@work.service differs from its template, botmux@.service.
	instanceName = regexp.MustCompile(`@.*\.`)
)

// render returns the text of a unit: the one that ships with botmux, with the real paths put in.
func (s Service) render(unit, self string) ([]byte, error) {
	if !validStem.MatchString(s.stem) {
		return nil, fmt.Errorf("%q cannot name a unit: rename the file, using letters, digits, - and _", s.stem)
	}
	for _, path := range []string{self, s.config} {
		if strings.ContainsAny(path, `"'\$`) || strings.ContainsFunc(path, unicode.IsControl) {
			return nil, fmt.Errorf("systemd cannot take %q: move it to a path with no quotes, backslash or $", path)
		}
	}
	text, err := deploy.Units.ReadFile("systemd/" + instanceName.ReplaceAllString(unit, "@."))
	if err != nil {
		return nil, err
	}
	paths := strings.NewReplacer(
		"/usr/bin/botmux", quote(self),
		"%E/botmux/config.toml", quote(s.config),
		"%E/botmux/%i.toml", quote(s.config),
	)
	return []byte(paths.Replace(string(text))), nil
}

// Install writes the units for the executable self, copies the variables that they need from environ, and starts
// or restarts the daemon. A running tmux server is left alone. It returns the names of the service's variables.
func (s Service) Install(ctx context.Context, self string, environ []string) ([]string, error) {
	if !s.Installed() {
		if err := checkUnused(s.unitPath(s.Unit())); err != nil {
			return nil, err
		}
	}
	env, err := s.readEnv()
	if err != nil {
		return nil, err
	}
	if err := env.carry(environ); err != nil {
		return nil, err
	}
	files := map[string][]byte{s.EnvFile(): env.format()}
	for _, unit := range []string{s.Unit(), s.TmuxUnit()} {
		text, err := s.render(unit, self)
		if err != nil {
			return nil, err
		}
		files[s.unitPath(unit)] = text
	}
	if err := reachManager(ctx); err != nil { // before anything is written
		return nil, err
	}
	for path, text := range files {
		if err := writePrivate(path, text); err != nil {
			return nil, err
		}
	}
	if err := systemctl(ctx, "enable", s.Unit()); err != nil { // which reloads the units too
		return nil, err
	}
	if err := systemctl(ctx, "restart", s.Unit()); err != nil {
		return nil, cmp.Or(s.checkUnit(ctx, s.Unit()), err) // systemctl's own error names no cause
	}
	return env.names(), nil
}

// checkUnused fails if a unit or a job has this file already. Two configuration files of the same name would share it.
func checkUnused(path string) error {
	if _, err := os.Stat(path); err == nil {
		return fmt.Errorf("%s runs another configuration: uninstall that one, or give this file another name", path)
	}
	return nil
}

// writePrivate writes a file that only its owner can read, even if it existed with another mode.
func writePrivate(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}

// Uninstall stops and disables both units, and removes the files that Install wrote.
// The configuration and the state stay.
func (s Service) Uninstall(ctx context.Context) error {
	if !s.Exists(ctx) {
		return fmt.Errorf("no service is installed for %s: check --config", s.config)
	}
	if err := reachManager(ctx); err != nil {
		return err
	}
	if err := systemctl(ctx, "stop", s.Unit(), s.TmuxUnit()); err != nil {
		return err
	}
	if err := systemctl(ctx, "disable", s.Unit()); err != nil {
		return err
	}
	for _, path := range []string{s.EnvFile(), s.unitPath(s.TmuxUnit()), s.unitPath(s.Unit())} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// systemd would go on listing a unit that had failed. It refuses this for one that it has already forgotten.
	_ = systemctl(ctx, "reset-failed", s.Unit(), s.TmuxUnit())
	return systemctl(ctx, "daemon-reload")
}
