openapi: 3.0.3
info:
  title: botmux
  version: "1"
  description: |
    What botmux serves at `http.listen`. api.md explains the messages, stream.md the stream, and console.md the page.
servers:
  - url: http://127.0.0.1:7890

paths:
  /v1/messages:
    post:
      operationId: sendMessage
      summary: Send the agent a message, in a new thread of a chat or in an open conversation
      security: [{callerKey: []}]
      parameters:
        - $ref: "#/components/parameters/wait"
        - name: Idempotency-Key
          in: header
          description: Names the message. For 8 days, a repeat with the same key runs nothing and gives the first result.
          schema: {type: string, maxLength: 200}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewMessage"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "202": {$ref: "#/components/responses/Pending"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/WrongKey"}
        "403":
          description: The chat or the project is not the caller's, or the conversation is an adopted pane.
          content: &error
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "404":
          description: There is no such conversation, or the bot cannot post in the chat.
          content: *error
        "409":
          description: The conversation is closed.
          content: *error
        "413":
          description: The text has more than 100 KB, or the body more than 1 MB.
          content: *error
        "422":
          description: The Idempotency-Key was used for another text or place.
          content: *error
        "429": {$ref: "#/components/responses/TooMany"}
        "500": {$ref: "#/components/responses/NoDatabase"}
        "503": {$ref: "#/components/responses/ShuttingDown"}

  /v1/messages/{id}:
    get:
      operationId: getMessage
      summary: Get what has become of one of the caller's own messages
      security: [{callerKey: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/wait"
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "202": {$ref: "#/components/responses/Pending"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/WrongKey"}
        "404":
          description: The caller has no such message.
          content: *error
        "429": {$ref: "#/components/responses/TooMany"}
        "500": {$ref: "#/components/responses/NoDatabase"}
        "503": {$ref: "#/components/responses/ShuttingDown"}

  /v1/conversations:
    get:
      operationId: listOpenConversations
      summary: List the open conversations
      security: [{token: []}]
      responses:
        "200":
          description: All of them.
          content:
            application/json:
              schema:
                type: object
                required: [conversations]
                additionalProperties: false
                properties:
                  conversations: {type: array, items: {$ref: "#/components/schemas/Conversation"}}
        "401": {$ref: "#/components/responses/WrongToken"}

  /v1/streams/{conversation}:
    get:
      operationId: readStream
      summary: Read a conversation's stream, by the Durable Streams protocol
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/conversation"
        - name: offset
          in: query
          description: The Stream-Next-Offset of an earlier response, -1 for the start, or now for the end.
          schema: {type: string}
        - {name: live, in: query, description: Waits for news., schema: {type: string, enum: [long-poll, sse]}}
        - {name: cursor, in: query, description: The last Stream-Cursor of a live read., schema: {type: string}}
      responses:
        "200":
          description: The records up to the end.
          headers:
            Stream-Next-Offset: {description: Where to go on. With sse it is in the control events., schema: {type: string}}
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Record"}}
            text/event-stream:
              schema: {type: string}
        "204": {description: A long poll has had no news in 30 s.}
        "304": {description: If-None-Match has the ETag of this very range.}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/WrongToken"}
        "404": {$ref: "#/components/responses/NoConversation"}
        "410":
          description: The offset is not of this stream. Start again from -1.
          content: &sentence
            text/plain:
              schema: {type: string}
        default:
          description: With 409, the stream is damaged or from a newer botmux. With 500 or 503, try again.
          content: *sentence

  /v1/console/conversations:
    get:
      operationId: listForConsole
      summary: List the conversations as the console shows them, closed ones included
      security: [{token: []}]
      parameters:
        - name: limit
          in: query
          description: Of each machine, those that are awake, and so many of the latest open and closed ones. 0 means all.
          schema: {type: integer, minimum: 0}
      responses:
        "200":
          description: Those that need someone come first.
          content:
            application/json:
              schema:
                type: object
                required: [conversations]
                additionalProperties: false
                properties:
                  conversations: {type: array, items: {$ref: "#/components/schemas/Listing"}}
                  away: {$ref: "#/components/schemas/AwayMachines"}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/WrongToken"}

  /v1/console/conversations/{conversation}/entries:
    get:
      operationId: readEntries
      summary: Read a part of a conversation as people read it; with neither offset, its end
      security: [{token: []}, {link: []}]
      parameters:
        - $ref: "#/components/parameters/conversation"
        - {name: after, in: query, description: The next of a response., schema: {type: string}}
        - {name: before, in: query, description: The earlier of a response., schema: {type: string}}
      responses:
        "200":
          description: The entries, and where they belong.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Excerpt"}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/WrongToken"}
        "404": {$ref: "#/components/responses/NoConversation"}
        "503": {$ref: "#/components/responses/Away"}

  /v1/console/conversations/{conversation}/terminal:
    get:
      operationId: readTerminal
      summary: Look at a conversation's terminal
      security: [{token: []}, {link: []}]
      parameters:
        - $ref: "#/components/parameters/conversation"
      responses:
        "200":
          description: The screen is left out if there is none that may be shown.
          content:
            application/json:
              schema:
                type: object
                required: [conversation]
                additionalProperties: false
                properties:
                  conversation: {$ref: "#/components/schemas/Listing"}
                  screen: {$ref: "#/components/schemas/Screen"}
        "401": {$ref: "#/components/responses/WrongToken"}
        "404": {$ref: "#/components/responses/NoConversation"}
        "503": {$ref: "#/components/responses/Away"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Get the metrics, for Prometheus
      security: [{token: []}]
      responses:
        "200": {description: All of them., content: *sentence}
        "401": {$ref: "#/components/responses/WrongToken"}

  /healthz:
    get:
      operationId: getHealth
      summary: Find out whether a message would be answered now
      security: []
      responses:
        "200": {description: It would., content: *sentence}
        "503": {description: It would not. botmux status says why., content: *sentence}

components:
  securitySchemes:
    callerKey: {type: http, scheme: bearer, description: "A key from [[callers]] in the configuration."}
    token: {type: http, scheme: bearer, description: "http.token, which only reads."}
    link: {type: http, scheme: bearer, description: "The token in a link from /web, for that one conversation."}

  parameters:
    wait:
      name: wait
      in: query
      description: How many seconds to wait for the outcome. A POST may also take up to 3 s to learn its conversation.
      schema: {type: integer, minimum: 0, maximum: 3600, default: 0}
    conversation: {name: conversation, in: path, required: true, schema: {type: string}}

  responses:
    Done:
      description: The message has its outcome, which need not be an answer.
      content: &message
        application/json:
          schema: {$ref: "#/components/schemas/Message"}
    Pending: {description: The message is stored and has no outcome yet., content: *message}
    Malformed: {description: The body or wait cannot be used., content: *error}
    WrongKey: {description: The key is missing or wrong., content: *error}
    TooMany:
      description: The caller has made 60 calls in a minute, or has 20 unfinished messages.
      headers:
        Retry-After: {required: true, schema: {type: integer}}
      content: *error
    NoDatabase:
      description: botmux cannot use its database. Call again, and give a POST the same Idempotency-Key.
      content: *error
    ShuttingDown:
      description: botmux is shutting down. Call again, and give a POST the same Idempotency-Key.
      headers:
        Retry-After: {required: true, schema: {type: integer}}
      content: *error
    BadQuery: {description: A parameter cannot be used., content: *sentence}
    WrongToken: {description: "The token is missing, wrong or has expired.", content: *sentence}
    NoConversation: {description: There is no such conversation., content: *sentence}
    Away:
      description: The conversation's machine does not answer.
      content:
        application/json:
          schema:
            type: object
            required: [away]
            additionalProperties: false
            properties:
              away: {$ref: "#/components/schemas/AwayMachines"}

  schemas:
    NewMessage:
      type: object
      description: It has either chat or conversation.
      required: [text]
      additionalProperties: false
      properties:
        text: {type: string, description: Up to 100 KB. It is never a command.}
        chat: {type: string, description: The chat in which a new thread is started., example: oc_5ad1}
        project: {type: string, description: "With chat: one of the caller's projects."}
        conversation: {type: string, description: An open conversation in one of the caller's chats.}
    Message:
      type: object
      required: [id, state]
      additionalProperties: false
      properties:
        id: {type: string}
        state: {type: string, enum: [pending, done]}
        conversation: {type: string, description: It is missing until Lark has taken the post that shows the message.}
        outcome:
          type: string
          enum: [answered, no_answer, interrupted, failed, rate_limited, refused, too_old, blocked, recalled, overtaken,
                 ignored, unposted, unconfirmed, withdrawn, lost]
        answer: {type: string, description: Markdown.}
        reason: {type: string, description: What the thread was told of an outcome other than an answer.}
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error: {type: string, description: The cause and the fix.}

    Conversation:
      type: object
      required: [id, state, workdir, pane]
      additionalProperties: false
      properties:
        id: {type: string}
        state: {type: string, enum: [asleep, starting, idle, background, working, waiting, limited, broken]}
        workdir: {type: string}
        pane: {type: string}
        machine: {type: string, description: Only in a fleet.}
    Record:
      type: object
      description: stream.md has its further fields.
      required: [kind]
      properties:
        kind: {type: string, enum: [entry, truncated]}

    AwayMachines: {type: array, description: The machines that have not answered., items: {type: string}}
    Person:
      type: object
      required: [id, name]
      additionalProperties: false
      properties:
        id: {type: string}
        name: {type: string}
    Listing:
      type: object
      required: [id, title, person, project, workdir, state, needs_someone, active]
      additionalProperties: false
      properties:
        id: {type: string}
        title: {type: string}
        agent: {type: string, enum: [claude, codex]}
        person: {$ref: "#/components/schemas/Person"}
        project: {type: string}
        workdir: {type: string}
        machine: {type: string, description: Only in a fleet.}
        state: {type: string, enum: [asleep, starting, idle, background, working, waiting, limited, broken, held, closed]}
        hold: {type: string, description: "Why a message does not move, if the state is held."}
        needs_someone: {type: boolean}
        active: {type: string, format: date-time}
    Excerpt:
      type: object
      required: [conversation, entries]
      additionalProperties: false
      properties:
        conversation: {$ref: "#/components/schemas/Listing"}
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        fresh: {type: boolean, description: These entries replace all that the reader has.}
        rewound_to: {type: string, description: The last entry that the reader keeps.}
        earlier: {type: string, description: The value of before that gives what precedes them.}
        next: {type: string, description: The value of after that gives what follows them.}
        behind: {type: boolean, description: More follows already.}
    Entry:
      type: object
      required: [id, kind]
      additionalProperties: false
      properties:
        id: {type: string}
        kind: {type: string, enum: [prompt, answer, failure, results, task, interrupted, compacted, sent_back, note]}
        time: {type: string, format: date-time}
        person: {$ref: "#/components/schemas/Person"}
        text: {type: string, description: Plain text.}
        html: {type: string, description: Sanitised.}
        calls: {type: array, items: {$ref: "#/components/schemas/Call"}}
        results: {type: array, items: {$ref: "#/components/schemas/CallResult"}}
    Call:
      type: object
      required: [id, tool]
      additionalProperties: false
      properties:
        id: {type: string}
        tool: {type: string}
        subject: {type: string}
        command: {type: string}
        diff: {type: string}
        questions:
          type: array
          items:
            type: object
            required: [text]
            additionalProperties: false
            properties:
              text: {type: string}
              options: {$ref: "#/components/schemas/LabelledTexts"}
        arguments: {$ref: "#/components/schemas/LabelledTexts"}
        cut: {type: boolean, description: The stream has only the start of it.}
    CallResult:
      type: object
      required: [call, outcome]
      additionalProperties: false
      properties:
        call: {type: string}
        outcome: {type: string, enum: [done, failed, refused]}
        output: {type: string}
        cut: {type: boolean, description: The stream has only the start of it.}
    LabelledTexts:
      type: array
      items:
        type: object
        required: [label, text]
        additionalProperties: false
        properties:
          label: {type: string}
          text: {type: string}
    Screen:
      type: object
      required: [columns, rows]
      additionalProperties: false
      properties:
        columns: {type: integer}
        rows:
          type: array
          items:
            type: array
            nullable: true
            items:
              type: object
              required: [text]
              additionalProperties: false
              properties:
                text: {type: string}
                colour: {type: string, example: "#ff8700"}
                background: {type: string}
                bold: {type: boolean}
                dim: {type: boolean}
                inverse: {type: boolean}
