package fleet

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/botmux/botmux/internal/chat"
)

// sealerPair returns the sealers of two ends that know each other.
func sealerPair(t testing.TB) (host, front sealer) {
	hostKeys, hostErr := newKeys()
	frontKeys, frontErr := newKeys()
	if hostErr != nil || frontErr != nil {
		t.Fatal(hostErr, frontErr)
	}
	host = sealer{own: hostKeys.sealing, peer: publicKey(frontKeys.sealing), version: version}
	front = sealer{own: frontKeys.sealing, peer: publicKey(hostKeys.sealing), version: version}
	return host, front
}

func TestACallWithAMalformedKeyLeavesTheFrontRunning(t *testing.T) {
	t.Parallel()
	f := newBuiltInFront(t)
	f.start()
	h := f.join("laptop")
	conn, err := dialAsHost(t.Context(), h.options.Config.Fleet.Front, h.options.Keys)
	check(t, err)
	defer conn.end(nil)
	key := publicKey(h.options.Keys.sealing)
	for _, v := range []verb{verbJoin, verbGreet} {
		for _, malformed := range []string{"", key[:20], key + key} {
			request := nats.NewMsg(f.hub.names.toFront(h.id, v))
			request.Reply = conn.nats.NewInbox()
			request.Header.Set(keyHeader, malformed)
			check(t, conn.nats.PublishMsg(request))
		}
	}
	check(t, conn.nats.Flush())
	h.start()
	h.exchange("after")()
}

// FuzzCall checks that a call is read only with the key that sealed it, and with nothing changed on the way.
func FuzzCall(f *testing.F) {
	host, front := sealerPair(f)
	f.Add("botmux.fleet.front.machine.greet", strings.Repeat("A", 2*len(front.peer)), []byte{})
	f.Add("short", "", []byte{0, 0, 0, 0, 1})
	f.Fuzz(func(t *testing.T, subject, claimedKey string, damage []byte) {
		subject = strings.ToValidUTF8(subject, "")
		message, err := host.seal(subject, envelope{Body: []byte(`{"process":"p"}`)})
		check(t, err)
		if g, err := readCall[greeting](call{message: message, sealer: front}); err != nil || g.Process != "p" {
			t.Errorf("a sound call reads as %+v, %v", g, err)
		}

		withClaimedKey := front
		withClaimedKey.peer = claimedKey
		if _, err := readCall[greeting](call{message: message, sealer: withClaimedKey}); err == nil {
			t.Errorf("it is read with the key %q", claimedKey)
		}

		isDamaged := false
		for i, bits := range damage[:min(len(damage), len(message.Data))] {
			message.Data[i] ^= bits
			isDamaged = isDamaged || bits != 0
		}
		if _, err := readCall[greeting](call{message: message, sealer: front}); isDamaged && err == nil {
			t.Errorf("it is read after the damage %x", damage)
		}
	})
}

// FuzzUpdate checks that, whatever a member seals, the files of its update lie in the front's spool.
func FuzzUpdate(f *testing.F) {
	host, front := sealerPair(f)
	f.Add([]byte(`{"version":1,"subject":"s","body":{"key":"../k","posts":[{"reply":{"file":{"path":"../keys.json"}}}]}}`))
	f.Add([]byte(`{"version":2,"subject":"s","refusal":{"reason":"other_version"}}`))
	f.Add([]byte(`{"version":1,"subject":"another"}`))
	f.Fuzz(func(t *testing.T, plain []byte) {
		sealed, err := host.sealBytes(plain)
		check(t, err)
		e, err := front.open("s", sealed)
		if err != nil {
			return
		}
		if isReadable := e.Version == version || e.Refusal != nil; e.Subject != "s" || !isReadable {
			t.Errorf("%+v is taken", e.label)
		}
		var update chat.Update
		if json.Unmarshal(e.Body, &update) != nil {
			return
		}
		movePostedFiles(&update, "/spool")
		for _, path := range filesOf(update) {
			if name, isInSpool := strings.CutPrefix(path, "/spool/"); !isInSpool || strings.ContainsAny(name, "./") {
				t.Errorf("the front would use %s", path)
			}
		}
	})
}

func TestAnySubjectCanBeParsed(t *testing.T) {
	n := names("fleet")
	for subject, want := range map[string]struct {
		machine chat.MachineID
		verb    verb
	}{
		n.toFront("laptop", verbGreet): {"laptop", verbGreet},
		n.inStream(updates, "laptop"):  {"laptop", ""},
		"orders.new":                   {},
		"":                             {},
	} {
		if machine, v := parseSubject(subject); machine != want.machine || v != want.verb {
			t.Errorf("%q is from %q, with the verb %q", subject, machine, v)
		}
	}
}
