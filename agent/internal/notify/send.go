package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"diag/internal/human"
	"diag/internal/report"
)

const (
	// perPost keeps a message within Slack's 50 blocks.
	perPost = 10
	// alertLife is how long Alertmanager shows a notice as firing.
	alertLife = time.Hour
)

// A redirect would lead to a host that nobody configured.
var client = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Send makes at most one request to each receiver. What one does not take is sent next time.
func (n *Notifier) Send(ctx context.Context) (err error) {
	for i, r := range n.Receivers {
		if sendErr := n.sendTo(ctx, r); sendErr != nil {
			err = errors.Join(err, fmt.Errorf("receiver %d: %w", i+1, sendErr))
		}
	}
	return err
}

func (n *Notifier) sendTo(ctx context.Context, r Receiver) error {
	due, err := n.Store.DueNotices(ctx, r.key(), n.Now(), n.Repeat, perPost)
	if len(due) == 0 {
		return err
	}

	notices := make([]notice, len(due))
	for i, stored := range due {
		if err := json.Unmarshal([]byte(stored.Body), &notices[i]); err != nil {
			return err
		}
		if stored.Count > 1 {
			notices[i].Summary += " (and " + human.Plural(stored.Count-1, "more job") + " like it)"
		}
	}

	if r.Webhook != "" {
		err = post(ctx, r.Webhook, slackMessage(notices))
	} else {
		err = post(ctx, strings.TrimRight(r.Alertmanager, "/")+"/api/v2/alerts", alerts(notices, n.Now()))
	}
	if err != nil {
		return err
	}
	return n.Store.NoticesSent(ctx, r.key(), due, n.Now())
}

func post(ctx context.Context, address string, message any) error {
	body, _ := json.Marshal(message) // maps of strings always encode
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("its URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")

	response, err := client.Do(request)
	if withURL, failed := errors.AsType[*url.Error](err); failed {
		return withURL.Err // a webhook's URL is its password
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return errors.New("it answered " + response.Status)
	}
	return nil
}

// active is where a chat program would start a mention or a link.
var active = regexp.MustCompile(`(?i)<[!#]|@|\]\(|(?:https?|ftp|mailto|slack):|www\.`)

// inert puts a space of no width into each, since Alertmanager may pass the text on to any chat.
func inert(text string) string {
	return active.ReplaceAllStringFunc(report.Plain(text), func(found string) string {
		return found[:1] + "\u200b" + found[1:]
	})
}

func (n notice) headline() string {
	if n.Event == Stuck {
		return n.ID + " is stuck"
	}
	return n.ID + " " + n.Event
}

func alerts(notices []notice, now time.Time) (all []map[string]any) {
	for _, n := range notices {
		all = append(all, map[string]any{
			"labels": map[string]string{
				"alertname": "DiagJob" + strings.ToUpper(n.Event[:1]) + n.Event[1:], "cluster": n.Cluster, "id": n.ID,
				"user": inert(n.User), "queue": inert(n.Queue), "rule": n.Rule,
			},
			"annotations": map[string]string{
				"summary": n.headline(), "name": inert(n.Name), "description": inert(n.Summary), "fix": inert(n.Fix),
			},
			"generatorURL": n.Link,
			"endsAt":       now.Add(alertLife),
		})
	}
	return all
}

// slackMessage has the job's text only in blocks of plain text, in which Slack finds no markup.
func slackMessage(notices []notice) map[string]any {
	var headlines []string
	var blocks []any
	section := func(kind, text string) {
		blocks = append(blocks,
			map[string]any{"type": "section", "text": map[string]string{"type": kind, "text": text}})
	}

	for _, n := range notices {
		headline := "<" + n.Link + "|" + n.headline() + ">"
		headlines = append(headlines, headline+human.Labelled(": ", n.Rule))
		section("mrkdwn", "*"+headline+"*")
		section("plain_text", inert(n.Name+" · "+n.User+" · "+n.Queue+"\n"+n.Summary+human.Labelled("\nFix: ", n.Fix)))
	}
	return map[string]any{"text": strings.Join(headlines, "\n"), "blocks": blocks}
}
