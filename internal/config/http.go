package config

import (
	"cmp"
	"net"
	"os"
	"strings"
)

// HTTP is off unless Listen is set.
type HTTP struct {
	Listen      string `toml:"listen"`
	Token       string `toml:"token"`
	AllowRemote bool   `toml:"allow_remote"`
	// PublicURL is where people's browsers find Listen, as through a proxy.
	PublicURL string `toml:"public_url"`
}

// BaseURL is the address of the console, with no slash at its end. It is empty if HTTP is off.
func (h HTTP) BaseURL() string {
	host, port, err := net.SplitHostPort(h.Listen)
	if err != nil {
		return ""
	}
	return cmp.Or(h.PublicURL, "http://"+reachableAddress(host, port))
}

// IsLocalOnly reports whether only a browser on this machine can open BaseURL.
func (h HTTP) IsLocalOnly() bool {
	host, _, _ := net.SplitHostPort(h.Listen)
	return h.PublicURL == "" && isLoopback(host)
}

// reachableAddress is where other machines find a listener. One that listens on every address goes by the full hostname.
func reachableAddress(host, port string) string {
	listensEverywhere := host == "" || net.ParseIP(host).IsUnspecified()
	if listensEverywhere {
		host, _ = systemHostname() // without one, whoever uses the address is told that it is wrong
	}
	return net.JoinHostPort(host, port)
}

// systemHostname is replaced by tests.
var systemHostname = os.Hostname

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (h *HTTP) tidy() {
	h.Listen = strings.TrimSpace(h.Listen)
	h.Token = strings.TrimSpace(h.Token)
	h.PublicURL = strings.TrimRight(strings.TrimSpace(h.PublicURL), "/")
}

func (h HTTP) check(p *problems) {
	if h.Listen == "" {
		return
	}
	host, _, err := net.SplitHostPort(h.Listen)
	p.need(err == nil, `http.listen is %q: use host and port, as in "127.0.0.1:7890"`, h.Listen)
	if err == nil {
		p.need(isLoopback(host) || h.AllowRemote,
			"http.listen %q can be reached from other machines, without TLS: "+
				"use 127.0.0.1, or set http.allow_remote = true", h.Listen)
	}
	p.need(h.PublicURL == "" || isBaseURL(h.PublicURL), `http.public_url is %q: use an address such as "https://botmux.example.com"`, h.PublicURL)
	hasToken := strings.Trim(h.Token, "….") != "" // dots alone are a placeholder copied from an example
	p.need(hasToken, "http.token is missing: set a long random one, since it reads every conversation")
}
