// Package manual reads commands out of the manual, so that tests run the very ones that people are given.
package manual

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Scripts are those of operating.md that tests run.
type Scripts struct {
	BackUp, Restore string
	// RemoveUnits is for when the program is gone.
	RemoveUnits string
}

// Read finds the scripts in operating.md.
func Read(path string) (Scripts, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return Scripts{}, err
	}
	backup := scriptsOf(string(page), "Backup")
	removal := scriptsOf(string(page), "Removing botmux")
	if len(backup) != 2 || len(removal) != 1 {
		return Scripts{}, fmt.Errorf("%s has %d scripts under Backup and %d under Removing botmux, want 2 and 1", path, len(backup), len(removal))
	}
	return Scripts{BackUp: backup[0], Restore: backup[1], RemoveUnits: removal[0]}, nil
}

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func scriptsOf(page, heading string) []string {
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var scripts []string
	for _, block := range shellBlock.FindAllStringSubmatch(section, -1) {
		scripts = append(scripts, block[1])
	}
	return scripts
}
