import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from sentiforge.models.local.cpu_kernels import attend_to_visible_keys  # noqa: E402


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    ("batch", "key_heads", "queries", "shared", "rest"),
    [
        (1, 2, 1, 50, 0),
        (1, 2, 5, 50, 30),
        (1, 1, 300, 0, 300),
        (1, 2, 300, 70, 320),
        (3, 4, 40, 9, 40),
    ],
)
def test_a_shared_prefix_and_a_masked_rest_give_the_formula(
    batch, key_heads, queries, shared, rest, dtype
):
    torch.manual_seed(0)
    query = torch.randn(batch, queries, 4, 8).transpose(1, 2).to(dtype)
    key, value = torch.randn(2, batch, key_heads, 500, 8).to(dtype)[..., : shared + rest, :]
    sees = (torch.rand(batch, 1, queries, rest) < 0.3).tril(rest - queries)
    sees[..., :1, :] = False  # this query sees the prefix alone, or else one key
    sees[..., :1] |= not shared
    hidden = torch.nn.functional.pad(~sees, (shared, 0))
    mask = hidden.to(dtype) * torch.finfo(dtype).min
    keys, values = (x.double().repeat_interleave(4 // key_heads, 1) for x in (key, value))
    scores = (query.double() @ keys.transpose(2, 3) * 0.5).masked_fill(hidden, -torch.inf)
    formula = (scores.softmax(-1) @ values).transpose(1, 2)
    output, _ = attend_to_visible_keys(None, query, key, value, mask, scaling=0.5)
    error = 1e-5 if dtype == torch.float32 else 3e-2
    torch.testing.assert_close(output.double(), formula, atol=error, rtol=0)
