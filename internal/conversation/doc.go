// Package conversation makes every decision about one conversation: one agent
// process and the place in the chat that talks to it. It has no I/O, goroutine or clock.
//
// The caller runs a loop: it observes, calls Step, commits the plan's Change,
// and only then performs the plan's effects. After a crash or an error at any
// point, it loads what was committed and starts the same loop again. There is no
// other way to recover, and none is needed.
//
// A State is made of small machines, each with named states and its own
// transitions: the Process, each Input, each Question, each wait, the cards of
// the screen and of progress, and the usage Limit. The rules that join them are
// the functions which Step calls in turn.
//
// # How a rule waits
//
// A rule never blocks. If it lacks a fact, it asks for that in the plan and returns
// with its input still open. The next step runs the same rule again, and has the fact.
// Quick facts are asked for in Plan.Look, and slow ones as an Errand. So an empty
// case in a rule's switch means "not yet", and so does a result named known or
// isDone that is false.
//
// # Words
//
//   - An input is anything that reaches a conversation: a message, a click on a card,
//     a recall, or a message's files. A message is a prompt or a command.
//   - An input is open until it is settled, which gives it its one outcome.
//   - A turn is one run of the model, from a prompt to its answer.
//   - A managed agent is one that botmux launched. An adopted one was started by a person.
//   - The desk is the agent's own terminal, where a person can work beside the chat.
//   - A slot is one of the machine's limited places for a running managed agent.
//   - A hold is the reason why a message does not move.
//   - A grant is a person's permission for a kind of request, for the rest of the conversation.
package conversation
