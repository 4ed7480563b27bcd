package workspace

import (
	"context"
	"fmt"
)

// GitVersion is a release of git, without its patch level.
type GitVersion struct{ Major, Minor int }

// OldestGit is the oldest release that botmux supports.
var OldestGit = GitVersion{Major: 2, Minor: 31}

func (v GitVersion) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// IsBefore reports whether v is older than the other release.
func (v GitVersion) IsBefore(other GitVersion) bool {
	if v.Major != other.Major {
		return v.Major < other.Major
	}
	return v.Minor < other.Minor
}

// InstalledGit asks the git on PATH for its version.
func InstalledGit(ctx context.Context) (GitVersion, error) {
	printed, err := Git{Dir: "/"}.Line(ctx, "version")
	if err != nil {
		return GitVersion{}, err
	}
	var version GitVersion
	if _, err := fmt.Sscanf(printed, "git version %d.%d", &version.Major, &version.Minor); err != nil {
		return GitVersion{}, fmt.Errorf("git gives its version as %q", printed)
	}
	return version, nil
}
