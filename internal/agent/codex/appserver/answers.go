package appserver

import "context"

// Allow grants a request, for this once.
func (c *Client) Allow(ctx context.Context, request Message) error {
	switch request.Method {
	case ApprovePermissions:
		return c.respond(ctx, request.ID, object{"permissions": request.Permissions, "scope": "turn"})
	case AskForServer:
		return c.respond(ctx, request.ID, object{"action": "accept", "content": object{}})
	default:
		return c.respond(ctx, request.ID, object{"decision": "accept"})
	}
}

// Decline turns a request down. The turn goes on.
func (c *Client) Decline(ctx context.Context, request Message) error {
	switch request.Method {
	case ApprovePermissions:
		return c.respond(ctx, request.ID, object{"permissions": object{}, "scope": "turn"})
	case AskForServer:
		return c.respond(ctx, request.ID, object{"action": "decline"})
	case AskUser:
		return c.Fill(ctx, request, nil)
	default:
		return c.respond(ctx, request.ID, object{"decision": "decline"})
	}
}

// Fill answers the questions of AskUser, in their order.
func (c *Client) Fill(ctx context.Context, request Message, answers []string) error {
	byQuestion := object{}
	for i, answer := range answers {
		byQuestion[request.Questions[i].ID] = object{"answers": []string{answer}}
	}
	return c.respond(ctx, request.ID, object{"answers": byQuestion})
}
