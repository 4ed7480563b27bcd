package front

import (
	"context"
	"maps"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Console is what the front knows for the console. It is safe for concurrent use.
type Console struct{ front *Front }

// Console returns the front's side of the console.
func (f *Front) Console() Console { return Console{f} }

// List asks every machine for its conversations. Of each answer it keeps only those that are on that machine.
func (c Console) List(_ context.Context, query chat.ListingQuery) (chat.Catalog, error) {
	fleet, err := c.front.machines.all(c.front.store.Fleet())
	if err != nil {
		return chat.Catalog{}, err
	}
	survey, err := c.front.machines.survey(fleet, func(chat.Machine) chat.Query { return chat.Query{Listings: &query} })
	if err != nil {
		return chat.Catalog{}, err
	}
	catalog := chat.Catalog{Away: survey.Unreached}
	for _, answer := range survey.Answers {
		for _, listing := range answer.Answer.Listings {
			isOwn, err := c.isOn(answer.Machine, listing.ID)
			if err != nil {
				return chat.Catalog{}, err
			}
			if isOwn {
				catalog.Listings = append(catalog.Listings, c.labelled(listing, answer.Machine))
			}
		}
	}
	return catalog, nil
}

// isOn checks what a machine has said. The front's own is believed.
func (c Console) isOn(machine chat.Machine, id chat.ConversationID) (bool, error) {
	if machine.ID == chat.FrontMachine {
		return true, nil
	}
	boundTo, err := c.front.store.Fleet().MachineOf(id)
	return boundTo == machine.ID, err
}

// Find returns a conversation's listing, or nil. It fails with a *chat.AwayError if its machine gives no answer.
func (c Console) Find(ctx context.Context, id chat.ConversationID) (*chat.Listing, error) {
	machine, err := c.front.machines.of(c.front.store.Fleet(), id)
	if err != nil || !machine.Presence.IsMember() {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	answer, err := c.front.options.Ask(ctx, machine.ID, chat.Query{Listings: &chat.ListingQuery{Only: id}})
	if err != nil && machine.ID != chat.FrontMachine {
		return nil, &chat.AwayError{Machine: machine.Name}
	}
	if len(answer.Listings) == 0 || answer.Listings[0].ID != id {
		return nil, err
	}
	return new(c.labelled(answer.Listings[0], machine)), nil
}

// labelled has a listing say which machine it is from, if there could be any doubt.
func (c Console) labelled(listing chat.Listing, from chat.Machine) chat.Listing {
	if c.front.options.Config.Fleet.HasHosts() {
		listing.Machine = from.Name
	}
	return listing
}

// Ask puts a query to the machine of a conversation.
func (c Console) Ask(ctx context.Context, about chat.ConversationID, query chat.Query) (chat.Answer, error) {
	machine, err := c.front.store.Fleet().MachineOf(about)
	if err != nil {
		return chat.Answer{}, err
	}
	return c.front.options.Ask(ctx, machine, query)
}

// NamesOf returns the names of those people who have one. Since a page that is left open
// asks again and again, Lark is asked only for a name that is missing, and at most once a day.
func (c Console) NamesOf(people []chat.UserID) map[chat.UserID]string {
	found := map[chat.UserID]string{}
	var missing []chat.UserID
	for _, person := range people {
		known, _ := c.front.names.cached(person)
		wasAskedLately := time.Since(known.until) < nameLife
		switch {
		case known.name != "":
			found[person] = known.name
		case person.IsValid() && !wasAskedLately:
			missing = append(missing, person)
		}
	}
	maps.Copy(found, c.front.names.lookUp(missing...))
	return found
}
