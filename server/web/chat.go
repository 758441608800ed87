package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/google/uuid"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// room is one of the viewer's own conversations, which may not have begun.
type room struct {
	Viewer viewer
	Agent  Agent

	chat *starter.Chat
	now  starter.Conversation
}

// open reads where a conversation stands. Until it begins, the address chooses its agent.
func (s *site) open(r *http.Request, who viewer) (*room, error) {
	key := r.PathValue("key")
	chat := s.Client.Chat(schemas.User{Tenant: who.Tenant, ID: who.ID}, key)
	now, err := chat.Get(r.Context())
	if errors.Is(err, schemas.CodeNotFound) {
		now.Conversation = schemas.Identity{Key: key, Agent: r.FormValue("agent")}
		err = s.checkOffered(now.Conversation.Agent)
	}
	return &room{Viewer: who, Agent: s.agent(now.Conversation.Agent), chat: chat, now: now}, err
}

func (s *site) checkOffered(agent string) error {
	if agent != "" && !slices.ContainsFunc(s.Agents, named(agent)) {
		return schemas.Errorf(schemas.CodeInvalidInput, "This server has no agent of that name. Start a new conversation, and choose one there.")
	}
	return nil
}

// startConversation picks the key before the first message, so that a reload keeps the draft.
func startConversation(w http.ResponseWriter, r *http.Request, who viewer) error {
	if !who.CanSpeak() {
		http.Redirect(w, r, reviewPath, http.StatusSeeOther)
		return nil
	}
	target := pathOf(uuid.NewString())
	if agent := r.FormValue("agent"); agent != "" {
		target += "?" + url.Values{"agent": {agent}}.Encode()
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}

type chatPage struct {
	frame
	*room
	Agents   []Agent
	List     listing
	Turns    turns
	Standing standing
}

func (s *site) chatPage(w http.ResponseWriter, r *http.Request, who viewer) error {
	room, err := s.open(r, who)
	if err != nil {
		return err
	}
	page := chatPage{room: room, Agents: s.Agents, Standing: s.standingOf(room)}
	page.frame = s.frame(page.Standing.Entry.Title)
	if page.Turns, err = s.readTurns(r.Context(), room, ""); err != nil {
		return err
	}
	if page.List, err = s.list(r.Context(), who, ""); err != nil {
		return err
	}
	if page.Standing.Begun {
		page.List.include(page.Standing.Entry)
	}
	return respond(w, http.StatusOK, "chat-page", page)
}
