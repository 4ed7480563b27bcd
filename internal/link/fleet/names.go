package fleet

import (
	"strings"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/botmux/botmux/internal/chat"
)

// names makes the subjects and the names in JetStream of one fleet. It comes from the front's key, so that several can share a cluster.
//
//	botmux.FLEET.inputs.MACHINE      in the stream botmux_FLEET_inputs, with a consumer for each machine
//	botmux.FLEET.updates.MACHINE     in the stream botmux_FLEET_updates, with one for the front
//	botmux.FLEET.front.MACHINE.VERB  from a machine to the front
//	botmux.FLEET.host.MACHINE.VERB   from the front to a machine
//	botmux_FLEET_MACHINE             the object store for a machine's files, in both directions
type names string

func namesOf(frontSealingKey string) names {
	const length = 10
	return names(strings.ToLower(frontSealingKey[len(frontSealingKey)-length:]))
}

// direction names one of the two streams.
type direction string

const (
	inputs  direction = "inputs"
	updates direction = "updates"
)

// verb says what a message outside the streams is.
type verb string

const (
	verbJoin    verb = "join"
	verbGreet   verb = "greet"
	verbQuery   verb = "query"
	verbReceipt verb = "receipt"
	// verbReply starts the subjects of the replies to a machine's requests.
	verbReply verb = "reply"
	anyVerb   verb = "*"
)

const anyMachine chat.MachineID = "*"

// frontConsumer reads the updates of all machines. A machine's consumer has its id for a name.
const frontConsumer = "front"

func (n names) stream(d direction) string { return "botmux_" + string(n) + "_" + string(d) }

func (n names) bucket(machine chat.MachineID) string {
	return "botmux_" + string(n) + "_" + string(machine)
}

func (n names) subject(kind string, machine chat.MachineID) string {
	return "botmux." + string(n) + "." + kind + "." + string(machine)
}

func (n names) inStream(d direction, machine chat.MachineID) string {
	return n.subject(string(d), machine)
}

func (n names) toFront(from chat.MachineID, v verb) string {
	return n.subject("front", from) + "." + string(v)
}

func (n names) toHost(machine chat.MachineID, v verb) string {
	return n.subject("host", machine) + "." + string(v)
}

// parseSubject returns the machine and the verb that a subject names. Each is empty if the subject ends before it.
// A subject need not fit the subscription that it came by, since JetStream delivers a stored message under the subject that it was stored with.
func parseSubject(subject string) (machine chat.MachineID, v verb) {
	const machineAt, verbAt = 3, 4
	parts := strings.Split(subject, ".")
	if len(parts) > machineAt {
		machine = chat.MachineID(parts[machineAt])
	}
	if len(parts) > verbAt {
		v = verb(parts[verbAt])
	}
	return machine, v
}

// onlyTo lets a machine make one kind of request to the front, and nothing else.
func (n names) onlyTo(v verb, machine chat.MachineID) *server.Permissions {
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: []string{n.toFront(machine, v)}},
		Subscribe: &server.SubjectPermission{Allow: []string{n.toHost(machine, verbReply) + ".>"}},
	}
}

// ofMember lets a machine use its own subjects, its own consumer and its own object store.
func (n names) ofMember(machine chat.MachineID) *server.Permissions {
	consumer := n.stream(inputs) + "." + string(machine)
	files := "OBJ_" + n.bucket(machine)
	return &server.Permissions{
		Publish: &server.SubjectPermission{Allow: []string{
			n.toFront(machine, anyVerb),
			n.inStream(updates, machine),
			"$JS.API.CONSUMER.INFO." + consumer,
			"$JS.API.CONSUMER.MSG.NEXT." + consumer,
			"$JS.ACK." + consumer + ".>",
			"$JS.ACK.*.*." + consumer + ".>",
			"$O." + n.bucket(machine) + ".>",
			"$JS.API.STREAM.INFO." + files,
			"$JS.API.STREAM.PURGE." + files,
			"$JS.API.DIRECT.GET." + files + ".>",
			"$JS.API.CONSUMER.CREATE." + files + ".>",
			"$JS.API.CONSUMER.DELETE." + files + ".*",
			"$JS.FC." + files + ".>",
			"$JS.FC.*.*." + files + ".>",
		}},
		Subscribe: &server.SubjectPermission{Allow: []string{n.toHost(machine, ">")}},
		Response:  &server.ResponsePermission{MaxMsgs: 1, Expires: queryPatience},
	}
}
