package schedule

import (
	"regexp"
	"strings"
	"sync"
)

// A matcher compiles its pattern when it is first used. Compiling them all takes 12 ms, which every start of the
// program would otherwise spend, each call of a hook included.
type matcher func() *regexp.Regexp

func anywhere(pattern string) matcher {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func leading(pattern string) matcher {
	return anywhere(`^(?:` + pattern + `)`)
}

func whole(pattern string) matcher {
	return anywhere(`^(?:` + pattern + `)$`)
}

func oneOf(patterns ...string) string {
	return `(?:` + strings.Join(patterns, `|`) + `)`
}
