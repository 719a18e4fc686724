package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is the newest in CHANGELOG.md. scripts/dist reads this line.
const release = "0.1.0"

// version names the commit too, if the binary was built in a checkout.
func version() string {
	source := ""
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				source += fmt.Sprintf("commit %.12s, ", setting.Value)
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				source += "modified, "
			}
		}
	}
	return fmt.Sprintf("pghbase %s (%s%s, %s/%s)", release, source, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
