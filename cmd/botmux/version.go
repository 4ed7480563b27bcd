package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version string

// ownVersion is this program's version. That of a build from source names its commit.
func ownVersion() string {
	build, _ := debug.ReadBuildInfo() // every module build has it
	return cmp.Or(version, build.Main.Version)
}

func versionWithPlatform() string {
	return fmt.Sprintf("%s %s/%s", ownVersion(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "botmux", versionWithPlatform()) },
	}
}
