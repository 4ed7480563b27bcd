package agent

import "fmt"

// Version is a release of an agent.
type Version [3]int

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// ParseVersion reads the version that a text starts with.
func ParseVersion(text string) (Version, error) {
	var v Version
	_, err := fmt.Sscanf(text, "%d.%d.%d", &v[0], &v[1], &v[2])
	return v, err
}
