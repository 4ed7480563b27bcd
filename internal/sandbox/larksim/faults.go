package larksim

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// API names a REST call.
type API string

// The calls that the simulator serves.
const (
	APIToken     API = "token"
	APIBootstrap API = "bootstrap"
	APIRegister  API = "register"
	APIBot       API = "bot"
	APIScopes    API = "scopes"
	APIApp       API = "app"  // the app's settings, or those of its published version
	APISend      API = "send" // a new message, whether or not it is a reply
	APIPatch     API = "patch"
	APIReact     API = "react"
	APIUnreact   API = "unreact"
	APIUpload    API = "upload"
	APIDownload  API = "download"
	APIGet       API = "get"
	APIList      API = "list"
	APIUser      API = "user"
)

// Call is one REST request.
type Call struct {
	API     API
	At      time.Time
	Message chat.MessageID // the one in its path: replied to, patched, reacted to or fetched
	Body    chat.Body      // of a send or a patch
	UUID    string

	// Done is set once the call has been committed or refused, whether or not its response gets through.
	Done bool
	// Status and Code are then the HTTP status and Lark's code.
	Status, Code int
}

// Fault says what goes wrong with a call. The zero value lets it pass.
type Fault struct {
	// Status or Code refuse the call, which then changes nothing. Status defaults
	// to 400. Without a Code the response is a gateway's page, not JSON.
	Status, Code int
	// Msg is the refusal's text, if it is to have a certain one.
	Msg string
	// Wait is the reset time that the refusal announces, in whole seconds.
	Wait time.Duration
	// Lose commits the call, then cuts the connection instead of responding.
	Lose bool
	// Before holds the call until it is closed. It is then committed even if the caller has died.
	Before <-chan struct{}
	// After commits the call and holds the response until it is closed.
	After <-chan struct{}
}

// Intercept shows every later REST call to decide, nil to stop. Calls that
// overlap reach decide concurrently. It may use the Sim.
func (s *Sim) Intercept(decide func(Call) Fault) {
	s.world.update(func() { s.gateway.intercept = decide })
}

// FailNext gives the next calls of one API a fault each, in order, and lets all
// others pass. It replaces any Intercept.
func (s *Sim) FailNext(api API, faults ...Fault) {
	queue := make(chan Fault, len(faults))
	for _, fault := range faults {
		queue <- fault
	}
	close(queue)
	s.Intercept(func(call Call) Fault {
		if call.API != api {
			return Fault{}
		}
		return <-queue
	})
}

// PushFault says what goes wrong with a message's event. The zero value lets it pass.
type PushFault struct {
	Drop  bool          // it is never sent; the message can still be listed
	Twice bool          // it is sent twice, under two event ids
	Delay time.Duration // later events overtake it
}

// InterceptPushes shows every later push of a message to decide, nil to stop.
// Decide is called for one at a time, and must not use the Sim.
func (s *Sim) InterceptPushes(decide func(Message) PushFault) {
	s.world.update(func() { s.pusher.intercept = decide })
}

// SetDown begins or ends an outage: connections are dropped, and every call gets a 503.
// People can still say things.
func (s *Sim) SetDown(down bool) {
	s.world.update(func() { s.world.down = down })
	if down {
		s.DropConnections()
	}
}

// DropConnections closes every long connection.
func (s *Sim) DropConnections() {
	s.world.update(func() {
		for len(s.hub.sockets) > 0 {
			s.hub.hangUp(s.hub.sockets[0])
		}
	})
}

// Mute leaves the present long connections open but dead: no frames, no pongs, no acks.
// They still take their share of the events.
func (s *Sim) Mute() {
	s.world.update(func() {
		for _, sock := range s.hub.sockets {
			sock.muted = true
		}
	})
}

// ExpireTokens refuses every token issued so far, before its stated expiry.
func (s *Sim) ExpireTokens() { s.world.update(func() { clear(s.app.tokens) }) }
