package config

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Fleet joins several machines to one bot. It is off unless one of Listen, URL and Front is set.
type Fleet struct {
	// Listen has the front run a broker of its own, and URL use an existing one.
	Listen string `toml:"listen"`
	URL    string `toml:"url"`
	// Advertise is where the hosts find that broker.
	Advertise string `toml:"advertise"`
	// Replicas is how many servers of a cluster keep a copy of each message that is on its way.
	Replicas int `toml:"replicas"`
	// Name is what the chat calls this machine.
	Name string `toml:"name"`
	// Front makes this machine a host. It is the address of the broker, which botmux join has from its token.
	Front string `toml:"front"`
}

// HasHosts reports whether this is a front that other machines can join.
func (f Fleet) HasHosts() bool { return f.Listen != "" || f.URL != "" }

// IsHost reports whether this machine has joined a front on another.
func (f Fleet) IsHost() bool { return f.Front != "" }

// HostsURL is the address that goes into each token.
func (f Fleet) HostsURL() string {
	if f.URL != "" {
		return cmp.Or(f.Advertise, f.URL)
	}
	host, port, _ := net.SplitHostPort(cmp.Or(f.Advertise, f.Listen)) // it has been checked
	return "tls://" + reachableAddress(host, port)
}

// MaxMachineName is how many characters a machine's name has at most.
const MaxMachineName = 30

var (
	machineName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]*$`)
	notOfAName  = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// IsMachineName reports whether a machine may be called this.
func IsMachineName(name string) bool {
	return utf8.RuneCountInString(name) <= MaxMachineName && machineName.MatchString(name)
}

// Hostname is this machine's own name, made fit for the chat. It leaves room for a number behind it.
func Hostname() string {
	const room = MaxMachineName - len("-100")
	full, _ := systemHostname() // without one it gets the name below
	short, _, _ := strings.Cut(full, ".")
	name := strings.Trim(notOfAName.ReplaceAllString(short, "-"), "-_")
	return cmp.Or(name[:min(len(name), room)], "machine")
}

func (f *Fleet) tidy() {
	for _, value := range []*string{&f.Listen, &f.URL, &f.Advertise, &f.Name, &f.Front} {
		*value = strings.TrimSpace(*value)
	}
}

// CheckFleet is the part of Check that a token depends on.
func (c Config) CheckFleet() error {
	var p problems
	c.Fleet.check(&p)
	return c.invalid(p...)
}

// check never quotes a URL, which may hold a password.
func (f Fleet) check(p *problems) {
	const mostReplicas = 5
	p.need(IsMachineName(f.Name), `fleet.name is %q: use one word of up to %d letters, digits, "-" and "_"`, f.Name, MaxMachineName)
	p.need(f.Replicas >= 1 && f.Replicas <= mostReplicas, "fleet.replicas is %d: use 1 to %d", f.Replicas, mostReplicas)
	switch {
	case f.IsHost():
		p.need(!f.HasHosts(), "fleet.front makes this machine a host: remove fleet.listen and fleet.url, which are for the front")
		p.needBrokerURL("fleet.front", f.Front)
	case f.Listen != "":
		p.need(f.URL == "", "fleet.listen and fleet.url are both set: keep listen for the built-in broker, or url for your own")
		p.need(f.Replicas == 1, "fleet.replicas is for a cluster at fleet.url: remove it")
		p.need(isHostAndPort(f.Listen), `fleet.listen is %q: use host and port, as in "0.0.0.0:4222"`, f.Listen)
		p.need(f.Advertise == "" || isHostAndPort(f.Advertise), `fleet.advertise is not a host and a port: write it as in "bot.example.com:4222"`)
	case f.URL != "":
		p.needBrokerURL("fleet.url", f.URL)
		if f.Advertise != "" {
			p.needBrokerURL("fleet.advertise", f.Advertise)
		}
		p.need(f.Advertise != "" || !strings.Contains(f.URL, "@"),
			"fleet.url holds a password, which every token would pass on: set fleet.advertise to the URL that hosts are to use")
	}
}

func isHostAndPort(address string) bool {
	_, port, err := net.SplitHostPort(address)
	number, _ := strconv.ParseUint(port, 10, 16) // it is 0 if it is no number
	return err == nil && number > 0
}

func (p *problems) needBrokerURL(key, list string) {
	isWrong := func(text string) bool {
		address, err := url.Parse(strings.TrimSpace(text))
		if err != nil || address.Host == "" {
			return true
		}
		return address.Scheme != "nats" && address.Scheme != "tls"
	}
	p.need(!slices.ContainsFunc(strings.Split(list, ","), isWrong),
		`%s is not the URL of a NATS server: write it as in "tls://nats.example.com:4222", with commas between several`, key)
}
