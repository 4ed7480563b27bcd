package config

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Duration is written as "90s", "30m", "12h" or "30d".
type Duration struct{ time.Duration }

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	value := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	if count, inDays := strings.CutSuffix(value, "d"); inDays {
		const dayBits = 16 // so that the duration cannot overflow
		if days, err := strconv.ParseUint(count, 10, dayBits); err == nil {
			d.Duration = time.Duration(days) * day
			return nil
		}
	}
	d.Duration, err = time.ParseDuration(value)
	if err != nil || d.Duration < 0 {
		return fmt.Errorf("%q is not a duration", text)
	}
	return nil
}

// Zone is written as an IANA name, or "Local" for the machine's.
type Zone struct{ *time.Location }

// UnmarshalText reads a zone.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	name := cmp.Or(strings.TrimSpace(string(text)), "Local") // LoadLocation would take an empty name for UTC
	z.Location, err = time.LoadLocation(name)
	return err
}
