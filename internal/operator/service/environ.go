package service

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

// setBySystemd are the variables that systemd sets for every user unit.
var setBySystemd = []string{"HOME", "USER", "LOGNAME", "SHELL", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"}

// Environ returns the environment that the service starts with, except for variables set in systemd's own settings.
func (s Service) Environ() ([]string, error) {
	env, err := s.readEnv()
	var entries []string
	for _, name := range setBySystemd {
		if value, ok := os.LookupEnv(name); ok {
			entries = append(entries, name+"="+value)
		}
	}
	for _, name := range env.names() {
		entries = append(entries, name+"="+env[name])
	}
	return entries, err
}

// TakeEnvironment replaces the environment of this process with the service's,
// so that a check finds the programs and the files that the daemon finds.
func (s Service) TakeEnvironment(ctx context.Context) error {
	environ, err := s.Environ()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(environ, isPath) { // as with the package's own unit
		environ = append(environ, managerPath(ctx))
	}
	os.Clearenv()
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func isPath(entry string) bool { return strings.HasPrefix(entry, "PATH=") }

// managerPath returns the PATH that systemd gives to a unit which sets none, as an entry of an environment.
func managerPath(ctx context.Context) string {
	listing, _ := askSystemctl(ctx, "show-environment") // without an answer, it is taken to be the usual one
	entries := strings.Split(listing, "\n")
	if i := slices.IndexFunc(entries, isPath); i >= 0 {
		return entries[i]
	}
	return "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
}
