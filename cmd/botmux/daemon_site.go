package main

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/web"
)

// pingTimeout is how long the daemon's parts have to show that they are alive.
const pingTimeout = 5 * time.Second

// newSite wires the HTTP side to the daemon.
func (d *daemon) newSite() *web.Server {
	d.upstream.addGauges()
	return web.New(web.Options{
		Token:         d.config.HTTP.Token,
		ReadLink:      d.readLink,
		Messages:      d.messagesForSite(),
		Streams:       siteStreams{d},
		Metrics:       d.metrics.Handler(),
		Conversations: d.listForSite,
		Machines:      d.machinesForSite(),
		Health:        d.checkHealthy,
		Log:           d.log,
	})
}

// readLink returns the conversation that a link of /web may read. If the lookup fails, the link counts as unknown.
func (d *daemon) readLink(token string) (chat.ConversationID, bool) {
	id, err := d.store.Front().WebLink(token, time.Now())
	if err != nil {
		d.log.Warn("a link of /web cannot be looked up", zap.Error(err))
	}
	return id, id != ""
}

func (d *daemon) listForSite() []web.Conversation {
	status, err := d.Status()
	if err != nil {
		d.log.Warn("the conversations cannot be read", zap.Error(err))
	}
	var list []web.Conversation
	for _, c := range status.Conversations {
		list = append(list, web.Conversation{ID: c.ID, State: string(c.State), Workdir: c.Workdir, Pane: string(c.Pane), Machine: c.Machine})
	}
	return list
}

// checkHealthy fails if a message that came now would not be answered.
func (d *daemon) checkHealthy() error {
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	return errors.Join(append(d.storage.Failures(), d.upstream.checkConnected(), d.checkAlive(ctx))...)
}

// checkAlive fails only for what a restart would mend, since systemd's watchdog goes by it.
func (d *daemon) checkAlive(ctx context.Context) error {
	return errors.Join(d.upstream.checkAlive(ctx), d.host.bridge.CheckAlive())
}

// machinesForSite are all those of the fleet at its front. A host of a fleet shows its own conversations.
func (d *daemon) machinesForSite() web.Machines {
	f, err := d.front()
	if err != nil {
		return ownMachineOnly{d.host}
	}
	return f.front.Console()
}

// ownMachineOnly is the web.Machines of a host that has no front beside it.
type ownMachineOnly struct{ host *host }

func (m ownMachineOnly) List(ctx context.Context, query chat.ListingQuery) (chat.Catalog, error) {
	answer, err := m.host.Answer(ctx, chat.Query{Listings: &query})
	return chat.Catalog{Listings: answer.Listings}, err
}

func (m ownMachineOnly) Find(ctx context.Context, id chat.ConversationID) (*chat.Listing, error) {
	catalog, err := m.List(ctx, chat.ListingQuery{Only: id})
	if len(catalog.Listings) == 0 {
		return nil, err
	}
	return &catalog.Listings[0], nil
}

func (m ownMachineOnly) Ask(ctx context.Context, _ chat.ConversationID, query chat.Query) (chat.Answer, error) {
	return m.host.Answer(ctx, query)
}

// NamesOf knows none, since only the front can ask Lark.
func (ownMachineOnly) NamesOf([]chat.UserID) map[chat.UserID]string { return nil }
