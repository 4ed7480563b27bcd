package service

import (
	"errors"
	"os"
	"strings"
)

// TakeEnvironment replaces the environment of this process with the service's,
// so that a check finds the programs and the files that the daemon finds.
func (s Service) TakeEnvironment() error {
	environ, err := s.Environ()
	if err != nil {
		return err
	}
	os.Clearenv()
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
