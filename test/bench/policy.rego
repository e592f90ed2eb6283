# The same decision as modelfit's resolver, by keyed look-ups alone.
package catalog

default decision := {"outcome": "unqualified"}

decision := {"outcome": "profile", "profileId": profile.metadata.id} if {
	entry := data.entries[replace(input.identity.inference.model.id, "/", "_")].spec
	entry.productStatus == "supported"
	entry.selectionMode == "automatic"
	entry.eligibility == "active"
	some context in entry.contexts
	context.identity == input.identity
	data.receipts[context.receipt.id].spec.validUntil > input.now
	profile := data.profiles[entry.profile.id]
}
