package paths

import "testing"

func TestIsWithin(t *testing.T) {
	for _, c := range []struct {
		dir, path string
		want      bool
	}{
		{"/code", "/code", true},
		{"/code/", "/code/shop", true},
		{"/code", "/code/..shop", true},
		{"/", "/code", true},
		{"/code", "/code2", false},
		{"/code", "/", false},
		{"/code", "/code/../etc", false},
		{"/code", "shop", false},
		{"", "/code", false},
	} {
		if got := IsWithin(c.dir, c.path); got != c.want {
			t.Errorf("IsWithin(%q, %q) is %t", c.dir, c.path, got)
		}
	}
}
