package schemas

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// User is an authenticated person. The application vouches for every field; none comes from a model.
type User struct {
	// Tenant separates groups of users who must never see each other. It may be empty.
	Tenant string `json:"tenant,omitempty"`
	// ID is unique within the tenant.
	ID string `json:"id"`
	// Profile holds the values that fill a tool's trusted fields.
	Profile Profile `json:"profile,omitempty"`
}

// Profile is what the application knows about a user, by name.
type Profile map[string]string

// Profile keys with a fixed meaning. An application may add its own.
const (
	// ProfileTimezone is an IANA zone name. Messages are dated in it for the model.
	ProfileTimezone = "timezone"
	// ProfileLatitude and ProfileLongitude are in decimal degrees.
	ProfileLatitude  = "latitude"
	ProfileLongitude = "longitude"
)

// Identity says whose conversation this is and which agent holds it. An empty Agent is
// filled in at the first model call, and nothing changes after that.
type Identity struct {
	Tenant string `json:"tenant,omitempty"`
	Owner  string `json:"owner"`
	Key    string `json:"key"`
	Agent  string `json:"agent,omitempty"`
}

// WorkflowID is the conversation's id in Temporal. It reveals no name, and starts with
// the [OwnerPrefix], which starts with the [TenantPrefix].
func (i Identity) WorkflowID() string {
	return OwnerPrefix(i.Tenant, i.Owner) + Digest(i.Tenant, i.Owner, i.Key)[:24]
}

// TenantPrefix starts the workflow id of each of a tenant's conversations.
func TenantPrefix(tenant string) string { return Digest(tenant)[:16] + "-" }

// OwnerPrefix starts the workflow id of each of a user's conversations.
func OwnerPrefix(tenant, owner string) string {
	return TenantPrefix(tenant) + Digest(tenant, owner)[:20] + "-"
}

// Digest is the SHA-256 of a list of strings, in hex. Different lists never share an input.
func Digest(parts ...string) string {
	var joined []byte
	for _, part := range parts {
		joined = fmt.Appendf(joined, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:])
}
