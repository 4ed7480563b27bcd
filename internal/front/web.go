package front

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// webLinkLife is how long a link of /web reads its conversation.
const webLinkLife = day

// shareOnWeb is /web. It is for those who may talk to the conversation, which may be closed.
func (r *routing) shareOnWeb() (route.Verdict, error) {
	site, m := r.front.options.Config.HTTP, r.message.Message
	endsLinks := strings.EqualFold(r.command.Args, "off")
	switch {
	case r.command.Args != "" && !endsLinks:
		return route.Refusal(chat.SayUsageWeb), nil
	case site.Listen == "":
		return route.Refusal(chat.SayWebIsOff), nil
	case r.binding == nil && r.route.Way == route.ToDirect:
		return route.Refusal(chat.SayNoneYet), nil
	case r.binding == nil:
		return route.Refusal(chat.SayNoConversation), nil
	}
	machine, err := r.front.machines.withID(r.tx.Fleet().FleetReader, r.binding.Machine)
	if err != nil {
		return route.Verdict{}, err
	}
	role, err := r.front.machines.roleOn(r.tx, machine, m.Sender, m.Chat)
	switch {
	case err != nil:
		return route.Verdict{}, err
	case role == chat.RoleStranger:
		return route.Refusal(chat.SayNotLetOnMachine, chat.Text(machine.Name), chat.Text(m.Sender)), nil
	case r.binding.Adopted && role != chat.RoleOwner:
		return route.Refusal(chat.SayOwnersOnly), nil
	case endsLinks:
		return obeyed(chat.Notice(chat.SayWebLinksEnded)), r.tx.DeleteWebLinks(r.binding.Chat, r.binding.Root)
	}

	token, expires := rand.Text(), time.Now().Add(webLinkLife)
	address := site.BaseURL() + "/#c=" + string(r.binding.Conversation) + "&link=" + token
	reply := chat.Notice(chat.SayWebLink, chat.Arg{Text: address, Link: address}).Add(chat.SayWebLinkLife, chat.Arg{Time: expires})
	if site.IsLocalOnly() {
		reply = reply.Add(chat.SayWebLocalOnly)
	}
	return obeyed(reply), r.tx.AddWebLink(token, r.binding.Conversation, expires)
}
