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
func (c frontCommand) shareOnWeb() (route.Verdict, error) {
	site, m := c.front.options.Config.HTTP, c.message
	endsLinks := strings.EqualFold(c.command.Args, "off")
	switch {
	case c.command.Args != "" && !endsLinks:
		return route.Refusal(chat.SayUsageWeb), nil
	case site.Listen == "":
		return route.Refusal(chat.SayWebIsOff), nil
	case c.binding == nil && c.route.Way == route.ToDirect:
		return route.Refusal(chat.SayNoneYet), nil
	case c.binding == nil:
		return route.Refusal(chat.SayNoConversation), nil
	}
	machine, err := c.front.machines.withID(c.tx.Fleet().FleetReader, c.binding.Machine)
	if err != nil {
		return route.Verdict{}, err
	}
	role, err := c.front.machines.roleOn(c.tx, machine, m.Sender, m.Chat)
	switch {
	case err != nil:
		return route.Verdict{}, err
	case role == chat.RoleStranger:
		return route.Refusal(chat.SayNotLetOnMachine, chat.Text(machine.Name), chat.Text(m.Sender)), nil
	case c.binding.Adopted && role != chat.RoleOwner:
		return route.Refusal(chat.SayOwnersOnly), nil
	case endsLinks:
		return commandDone(chat.Notice(chat.SayWebLinksEnded)), c.tx.DeleteWebLinks(c.binding.Chat, c.binding.Root)
	}

	token, expires := rand.Text(), time.Now().Add(webLinkLife)
	address := site.BaseURL() + "/#c=" + string(c.binding.Conversation) + "&link=" + token
	reply := chat.Notice(chat.SayWebLink, chat.Arg{Text: address, Link: address}).Add(chat.SayWebLinkLife, chat.Arg{Time: expires})
	if site.IsLocalOnly() {
		reply = reply.Add(chat.SayWebLocalOnly)
	}
	return commandDone(reply), c.tx.AddWebLink(token, c.binding.Conversation, expires)
}
