"""Operators that read lengths, indices and counts from their tensors. Each function is a `forward`.

The names of its arguments choose its inputs. Whatever lies past a length is NaN, or an index out of range.
"""

import math

import torch
from torch import nn
from torch.nn import functional as F

BATCH, PAGES, PAGE, HEADS, WIDTH, EXPERTS = 3, 3, 4, 2, 8, 5
LONGEST = PAGES * PAGE


def inputs():
    lengths = torch.tensor([0, LONGEST, 1, *torch.randint(LONGEST, (3,))])[torch.randperm(6)[:BATCH]].int()
    is_past = torch.arange(LONGEST) >= lengths[:, None]
    keys, values = torch.randn(2, BATCH, LONGEST, HEADS, WIDTH).masked_fill(
        is_past[..., None, None], math.nan
    )
    table = torch.randperm(BATCH * PAGES).view(BATCH, PAGES)
    key_pages, value_pages = (
        t.view(-1, PAGE, HEADS, WIDTH)[table.flatten().argsort()] for t in (keys, values)
    )
    return {
        "query": torch.randn(BATCH, HEADS, WIDTH),
        "keys": keys,
        "values": values,
        "key_pages": key_pages,
        "value_pages": value_pages,
        "table": table.masked_fill(is_past[:, ::PAGE], 10**6).int(),
        "lengths": lengths,
        "count": torch.randint(LONGEST + 1, ()),
        "offsets": torch.tensor([0, *torch.randint(LONGEST + 1, (BATCH - 1,)).sort().values, LONGEST]),
        "x": torch.randn(LONGEST, WIDTH),
        "y": torch.randn(LONGEST, WIDTH),
    }


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate = nn.Linear(WIDTH, EXPERTS)
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(WIDTH, 6), nn.SiLU(), nn.Linear(6, WIDTH)) for _ in range(EXPERTS)
        )


def attend(query, key, value):
    scores = torch.einsum("hd,nhd->hn", query, key) / math.sqrt(key.shape[-1])
    return torch.einsum("hn,nhd->hd", scores.softmax(-1), value)


def sliced_cache(self, query, keys, values, lengths):
    out = torch.empty_like(query)
    for b in range(query.shape[0]):
        n = int(lengths[b])
        out[b] = attend(query[b], keys[b, :n], values[b, :n])
    return out


def skipped_sequences(self, query, keys, values, lengths):
    outs = []
    for b, n in enumerate(lengths.tolist()):
        if n == 0:
            outs.append(torch.ones(HEADS, WIDTH))
            continue
        key, value = (each[b, max(0, n - 5) : n].transpose(0, 1) for each in (keys, values))
        outs.append(F.scaled_dot_product_attention(query[b, :, None], key, value).squeeze(1))
    return torch.stack(outs)


def joined_pages(self, query, key_pages, value_pages, table, lengths):
    out = torch.zeros_like(query)
    for b in range(BATCH):
        n = lengths[b].item()
        if n <= 0:
            continue
        keys = []
        for j in range((n + PAGE - 1) // PAGE):
            keys.append(key_pages[int(table[b, j])])
        values = [value_pages[table[b, j]] for j in range(math.ceil(n / PAGE))]
        out[b] = attend(query[b], torch.cat(keys)[:n], torch.cat(values, dim=0)[:n])
    return out


def gathered_pages(self, query, key_pages, value_pages, table, lengths):
    outs = []
    for b in range(BATCH):
        pages = table[b, : (lengths[b] + PAGE - 1) // PAGE].long()
        key, value = (cache[pages].view(-1, HEADS, WIDTH)[: lengths[b]] for cache in (key_pages, value_pages))
        weights = (query[b].unsqueeze(1) @ key.permute(1, 2, 0)).float().softmax(dim=-1)
        outs.append(torch.bmm(weights, value.transpose(0, 1)).squeeze(1))
    return torch.stack(outs)


def online_softmax(self, query, key_pages, value_pages, table, lengths):
    out = torch.zeros_like(query)
    for b in range(BATCH):
        n, top, total, mixed = int(lengths[b]), torch.full((HEADS,), -math.inf), 0.0, None
        for j in range((n + PAGE - 1) // PAGE):
            page, filled = table[b, j].item(), min(PAGE, n - j * PAGE)
            scores = (key_pages[page, :filled] * query[b]).sum(-1)
            new_top = torch.maximum(top, scores.max(dim=0).values)
            weights, shrink = (scores - new_top).exp(), (top - new_top).exp()
            part = (weights[..., None] * value_pages[page, :filled]).sum(0)
            mixed = part if mixed is None else mixed * shrink[:, None] + part
            total, top = total * shrink + weights.sum(0), new_top
        if mixed is not None:
            out[b] = mixed / total[:, None]
    return out


def token_by_token(self, key_pages, table, lengths):
    out = torch.zeros(BATCH, HEADS, WIDTH)
    for b in range(BATCH):
        pages = table.tolist()[b]
        for t in range(lengths[b]):
            out[b] += key_pages[pages[t // PAGE], t % PAGE]
    return out


def packed_attention(self, x, y, offsets):
    out = torch.zeros_like(x)
    for b in range(len(offsets) - 1):
        start, end = offsets[b].item(), offsets[b + 1].item()
        length = end - start
        query, key = (
            x[start:end].view(length, HEADS, WIDTH // HEADS),
            y[start:end].view(length, HEADS, WIDTH // HEADS),
        )
        scores = torch.einsum("qhd,khd->hqk", query, key)
        scores.masked_fill_(torch.triu(torch.ones(length, length), diagonal=1).bool(), -math.inf)
        out[start:end] = (scores.softmax(-1) @ key.transpose(0, 1)).transpose(0, 1).reshape(length, WIDTH)
    return out


def packed_and_joined(self, x, y, offsets):
    outs = []
    for b in range(BATCH):
        query, key = x[offsets[b] : offsets[b + 1]], y[offsets[b] :]
        positions = torch.arange(query.shape[0])[:, None]
        outs.append(F.scaled_dot_product_attention(query + positions, key, key, is_causal=True))
    return torch.cat(outs)


def reductions(self, x, y, count):
    n = max(int(count), 2)
    part = x[-n:]
    return (
        *(
            part.mean(0),
            part.var(0),
            part.amax(0),
            part.argmin(0),
            part.logsumexp(0),
            part.prod(0),
            part.norm(),
        ),
        *(part.cumsum(0)[-1], part[::2].sum(), (part * y[:n]).sum(0) / math.sqrt(n), (part > 0).all(0)),
        (x[: int(count) % 2 * (LONGEST - 1) + 1] + y).sum(0),  # a length of one broadcasts
    )


def counted_steps(self, x, count):
    state, steps = torch.zeros(WIDTH), 0
    for i in range(count.item()):
        if x[i, 0] > 1.5:
            break
        state = (state + x[i]).tanh()
        steps += 2
    else:
        state = -state
    for _ in range(min(int(count), 3)):
        state *= 2
    return state + steps


def blocks_while_any_remain(self, x, count):
    left, place, total = int(count), 0, torch.zeros(WIDTH)
    while left > 0:
        total += x.view(PAGES, PAGE, WIDTH)[place // PAGE, : min(left, PAGE)].sum(0)
        left, place = left - PAGE, place + PAGE
    return total


def written_cache(self, x, y, lengths):
    for b in range(BATCH):
        if lengths[b] < LONGEST:
            x[int(lengths[b])] += y[b]
    x[: lengths[0]].mul_(2)
    x[x[:, 0] > 1] = 0
    x[y[:, 0] > 0] = y[y[:, 0] > 0] + 1


def recurrence_over_a_segment(self, x, offsets):
    state = torch.zeros(WIDTH)
    for t in range(offsets[1], offsets[2]):
        state = state * 0.5 + x[t]
    return state


def ends_and_roundings(self, x, lengths):
    start = n = int(lengths[0])
    start -= 6
    stop = int(lengths[1]) * 2 - 9
    return x[start:stop].sum(0), x[start:][1:-1].sum(0), x[stop::3].sum(0) + n + int(start / 5) + -n % 5


def route(self, x):
    return self.gate(x).softmax(-1).topk(2, dim=-1)


def experts_that_were_hit(self, x):
    weights, chosen = route(self, x[:3])
    out = torch.zeros(3, WIDTH)
    mask = F.one_hot(chosen, num_classes=EXPERTS).permute(2, 1, 0)
    for expert in torch.greater(mask.sum(dim=(-1, -2)), 0).nonzero():
        slot, token = torch.where(mask[expert].squeeze(0))
        given = x[None, token].reshape(-1, WIDTH)
        out.index_add_(0, token, (self.experts[expert](given) * weights[token, slot, None]).to(x.dtype))
    return out


def experts_by_lists(self, x):
    weights, chosen = route(self, x)
    out = torch.zeros_like(x)
    for number, expert in enumerate(self.experts):
        token, slot = torch.where(chosen == number)
        if token.shape[0] == 0:
            continue
        out[token] += expert(x[token.tolist()]) * weights[token, slot].unsqueeze(-1)
    return out


def experts_by_masks(self, x):
    weights, chosen = route(self, x)
    x = x.repeat_interleave(2, dim=0)
    out = torch.empty_like(x)
    for number, expert in enumerate(self.experts):
        mask = chosen.view(-1) == number
        if mask.any():
            out[mask] = expert(x[mask])
    return (out.view(*weights.shape, -1) * weights.unsqueeze(-1)).sum(dim=1)


def experts_over_sorted_tokens(self, x):
    weights, chosen = route(self, x)
    order, counts = chosen.view(-1).argsort(), F.one_hot(chosen.view(-1), EXPERTS).sum(0).tolist()
    parts = x[order // 2].split(counts)
    joined = torch.cat([expert(part) for expert, part in zip(self.experts, parts, strict=True)])
    out = torch.empty_like(joined)
    out[order] = joined
    return (out.view(*chosen.shape, -1) * weights[..., None]).sum(1)


def gradients_of_weights(self, x, y):
    F.mse_loss(self.experts[0](F.layer_norm(x, (WIDTH,))), y).backward()
    return [weight.grad for weight in self.experts[0].parameters()]


def gradients_of_masked_attention(self, x, y):
    query, key = x.view(4, 3, WIDTH).requires_grad_(), y.view(2, 6, WIDTH).requires_grad_()
    sees = torch.ones(3, 6).tril(-1).bool()
    result = F.scaled_dot_product_attention(query, key, key * 2, sees, enable_gqa=True)
    return torch.autograd.grad(result.square().sum(), (query, key))


def early_return(self, x):
    for i in range(3):
        if x[i, 0] > 0:
            return x * i
    return -x


def counted_in_a_dictionary(self, x):
    seen = {"positive": 0}
    for i in range(3):
        if x[i, 0] > 0:
            seen["positive"] += 1
    return x * seen["positive"]


def refused_unbounded(self, x, count):
    for _ in range(int(count)):  # nothing bounds that
        x = x.tanh()
    return x


def refused_operator(self, x, count):
    return x[:count].flip(0).sum(0)  # `flip` cannot take a length


def ragged_result(self, x):
    return x[x > 0]


def refused_side_effect(self, x, count):
    seen = {}
    for i in range(count):  # changes a Python object
        seen[i] = x[i]
    return x * len(seen)


def refused_stale_view(self, x, count):
    row = x[int(count) % 3]
    x.mul_(2)
    return row + 1  # what shares that memory


def refused_handler(self, x, count):
    total = torch.zeros(WIDTH)
    try:  # it catches an error
        for i in range(count * 2):
            total += x[i]
    except IndexError:
        return -total
    return total


def refused_size(self, x, count):
    return x * torch.arange(count * 9).sum()  # nothing bounds it
